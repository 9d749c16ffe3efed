package train

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// configMetadata is what a checkpoint records of a [Config] besides its Settings.
// It lets [Resume] tell a change by the caller from a change between releases.
type configMetadata struct {
	presets            []Settings // as from presetSettings, in the release that chose the run's settings
	objective, learner component
}

func newConfigMetadata(config Config) configMetadata {
	metadata := configMetadata{presets: presetSettings()}
	if config.Machine == nil { // otherwise neither is used
		metadata.objective = describeComponent("Objective", config.Objective, Default().Objective)
		metadata.learner = describeComponent("Learner", config.Learner, Default().Learner)
	}
	return metadata
}

// presetSettings returns the settings of each preset. Checkpoints rely on their order.
func presetSettings() []Settings { return []Settings{Paper().Settings, Default().Settings} }

// reconcileSettings returns the settings with which a checkpoint continues, and
// the presets for its next checkpoint. [Resume] states the rules.
func reconcileSettings(given, saved Settings, savedPresets []Settings) (settings Settings, presets []Settings, err error) {
	settings, presets, saved.Steps = given, presetSettings(), given.Steps
	for _, leaf := range listLeafFields("Settings", reflect.TypeFor[Settings](), nil) {
		field := func(s *Settings) reflect.Value { return reflect.ValueOf(s).Elem().FieldByIndex(leaf.index) }
		isSet := func(s Settings) bool { return !field(&s).IsZero() }
		isEqual := func(a, b Settings) bool { return reflect.DeepEqual(field(&a).Interface(), field(&b).Interface()) }

		// A setting that did not exist yet is decoded as zero, in the run and in every preset.
		isNew := !isSet(saved) && !slices.ContainsFunc(savedPresets, isSet) && slices.ContainsFunc(presets, isSet)
		if isNew || isEqual(given, saved) {
			continue
		}
		isFromPreset := false
		for i := range min(len(presets), len(savedPresets)) {
			if isEqual(given, presets[i]) && isEqual(saved, savedPresets[i]) {
				isFromPreset = true
				field(&presets[i]).Set(field(&saved))
			}
		}
		if !isFromPreset {
			return Settings{}, nil, newMismatchError(leaf.path, field(&given), field(&saved))
		}
		field(&settings).Set(field(&saved))
	}
	return settings, presets, nil
}

// A leafField is a field, at any depth of nested structs, that is not itself a struct.
type leafField struct {
	path  string // such as Settings.Agent.Batch: the names of embedded structs are left out
	index []int  // for [reflect.Value.FieldByIndex]
}

func listLeafFields(path string, t reflect.Type, index []int) (leaves []leafField) {
	if t.Kind() != reflect.Struct {
		return []leafField{{path, index}}
	}
	for field := range t.Fields() {
		fieldPath := path + "." + field.Name
		if field.Anonymous && field.Type.Kind() == reflect.Struct {
			fieldPath = path
		}
		leaves = append(leaves, listLeafFields(fieldPath, field.Type, slices.Concat(index, field.Index))...)
	}
	return leaves
}

// A component describes an objective or a learner. The zero component, which
// is decoded from checkpoints that predate the description, matches any other.
type component struct {
	properties []property
	isDefault  bool // it is that of Default
}

// A property is the type or value at a path such as Learner.Moves.
type property struct{ path, value string }

func describeComponent(name string, value, defaultValue any) component {
	return component{listProperties(name, reflect.ValueOf(value)), reflect.DeepEqual(value, defaultValue)}
}

// listProperties returns the type of v, and the booleans, numbers and strings in
// it. It follows no pointer, map or slice, since those may hold mutable state.
func listProperties(path string, v reflect.Value) []property {
	properties := []property{{path, v.Type().String()}}
	for _, leaf := range listLeafFields(path, v.Type(), nil) {
		field := v
		if len(leaf.index) > 0 {
			field = v.FieldByIndex(leaf.index)
		} else {
			leaf.path += "'s value"
		}
		switch kind := field.Kind(); {
		case kind == reflect.Interface && !field.IsNil():
			properties = append(properties, listProperties(leaf.path, field.Elem())...)
		case kind == reflect.Bool || kind == reflect.String || field.CanInt() || field.CanUint() || field.CanFloat():
			properties = append(properties, property{leaf.path, fmt.Sprintf("%#v", field)})
		}
	}
	return properties
}

// checkAgainst compares the properties that both components have, so that a
// later release may add and delete fields.
func (c component) checkAgainst(saved component) error {
	if c.isDefault && saved.isDefault {
		return nil
	}
	for _, given := range c.properties {
		i := slices.IndexFunc(saved.properties, func(p property) bool { return p.path == given.path })
		if i >= 0 && saved.properties[i] != given {
			return newMismatchError(given.path, given.value, saved.properties[i].value)
		}
	}
	return nil
}

// checkTask compares what the environment and the kind of machine determine.
func checkTask(given, saved lrm.Task) error {
	return cmp.Or(
		checkEqual("the environment's observation length", given.Features, saved.Features),
		checkEqual("the environment's number of actions", given.Actions, saved.Actions),
		checkEqual("Task.MachinePays", given.MachinePays, saved.MachinePays))
}

// checkMachine compares the given machine, which is nil if machines are learned, with a saved run's.
func checkMachine(given lrm.Automaton, saved *Run) error {
	wasGiven := saved.Visits != nil && len(saved.Relearnings) == 0
	switch {
	case given == nil && wasGiven:
		return newMismatchError("Machine", "not set", "a given machine")
	case given == nil:
		return nil
	case !wasGiven:
		return newMismatchError("Machine", "set", "no given machine")
	case saved.Machine != nil && !isSameMachine(given, saved.Machine):
		return newMismatchError("Machine", given, "a different one")
	}
	return checkEqual("Machine's number of states", given.States(), len(saved.Visits))
}

// isSameMachine reports whether two machines have the same stored form.
func isSameMachine(a, b lrm.Automaton) bool {
	encode := func(m lrm.Automaton) (data []byte) {
		if encoder, ok := m.(gob.GobEncoder); ok {
			data, _ = encoder.GobEncode() // a machine that cannot be encoded is not the saved one
		}
		return data
	}
	return bytes.Equal(encode(a), encode(b))
}

func checkEqual[T comparable](name string, given, saved T) error {
	if given == saved {
		return nil
	}
	return newMismatchError(name, given, saved)
}

func newMismatchError(name string, given, saved any) error {
	return fmt.Errorf("%s is %v, but the checkpoint has %v", name, given, saved)
}
