// Package sweep trains named variants on many seeds, and compares them.
//
//	s := sweep.Sweep{Seeds: sweep.Seeds(10), Variants: []sweep.Variant{
//		{Name: "LRM+DQRM", Env: envs.Cookie, Agent: nets.DQRM, Config: train.Default()},
//		{Name: "PPO", Env: envs.Cookie, Agent: nets.PPO, Config: train.Default()},
//	}}
//	results, err := s.Run(ctx, store, sweep.Cores(0))
//	err = plots.Save(results.Plot(), "cookie.pdf")
//
// Every run is saved in a [runs.Store], so a sweep that was killed resumes from
// its checkpoints, and one with more seeds or variants trains only the new runs.
// It runs on the [Cores] of this computer, or as a [Slurm] job array.
package sweep
