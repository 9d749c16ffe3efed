#!/bin/sh
# Runs a command with a one-node Slurm cluster that listens on loopback, and then stops the cluster:
#
#	sh lrm/sweep/slurm.sh go test -tags slurm -run Slurm ./lrm/sweep
#
# It needs Debian's packages slurmctld, slurmd, slurm-client and munge, and uses
# none of their services or settings. SLURM_PORT sets the first of its two ports.
set -eu
PATH=$PATH:/usr/sbin
for program in slurmctld slurmd sbatch munged mungekey; do
	command -v $program >/dev/null || { echo "$program is missing: apt-get install slurmctld slurmd slurm-client munge" >&2 && exit 1; }
done

host=$(hostname -s) user=$(id -un) port=${SLURM_PORT:-26817}
# The daemons listen on the address that the host name resolves to.
if getent ahostsv4 "$(hostname)" | grep -qv '^127\.'; then
	echo "$(hostname) does not resolve to a loopback address, so Slurm would listen on the network" >&2 && exit 1
fi
address=$(getent ahostsv4 "$(hostname)" | sed 's/ .*//;q')

dir=$(mktemp -d)
daemon_pids=
stop_cluster() {
	[ -z "$daemon_pids" ] || scancel --user="$user" 2>/dev/null || true
	# shellcheck disable=SC2086 # a list of words
	kill $daemon_pids 2>/dev/null || true
	wait
	rm -rf "$dir"
}
export SLURM_CONF="$dir/slurm.conf"
trap stop_cluster EXIT
trap 'exit 130' INT TERM

chmod 755 "$dir"
mkdir "$dir/state" "$dir/spool"
# The tests rely on the small MaxArraySize. cred_expire shortens the delay before a requeued task restarts.
cat >"$SLURM_CONF" <<END
ClusterName=lrm
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$dir/munge.socket,cred_expire=10
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MaxArraySize=3
NodeName=$host NodeAddr=$address CPUs=2
PartitionName=all Nodes=ALL Default=YES
END

start_daemon() {
	"$@" >>"$dir/log" 2>&1 &
	daemon_pids="$daemon_pids $!"
}
wait_until() {
	for _ in $(seq 100); do
		"$@" 2>/dev/null && return
		sleep 0.3
	done
	cat "$dir/log" >&2 && echo "Slurm did not start" >&2 && exit 1
}
is_node_idle() { [ "$(sinfo --noheader --format=%T)" = idle ]; }

mungekey --create --keyfile="$dir/munge.key"
start_daemon munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed"
wait_until test -S "$dir/munge.socket"
start_daemon slurmctld -D
start_daemon slurmd -D
wait_until is_node_idle
"$@"
