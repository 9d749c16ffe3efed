package runs

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"go/token"
	"math"
	"math/bits"
	"net/url"
	"os"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs/internal/cachekey"
)

// A fingerprint hashes values, including unexported fields, and collects the types and functions that they refer to.
type fingerprint struct {
	out       *bufio.Writer // to the hash being computed
	symbols   map[cachekey.Symbol]bool
	seenTypes map[reflect.Type]bool
	depths    map[reference]int    // of the references that are being hashed
	digests   map[reference][]byte // of the references that have been hashed
	buffer    []byte               // reused by writeSteps and writePositions
	hasFile   bool
	opaqueErr error // names a value that cannot be hashed, such as a closure
	readErr   error // from reading a File
}

// A reference is the identity of a pointer or a map.
type reference struct {
	address   uintptr
	valueType reflect.Type
}

func newFingerprint() *fingerprint {
	return &fingerprint{
		symbols: map[cachekey.Symbol]bool{}, seenTypes: map[reflect.Type]bool{},
		depths: map[reference]int{}, digests: map[reference][]byte{},
	}
}

// computeDigest returns the hash of what write writes. Calls may be nested.
func (f *fingerprint) computeDigest(write func()) []byte {
	outer, hash := f.out, sha256.New()
	f.out = bufio.NewWriterSize(hash, 1024)
	write()
	_ = f.out.Flush() // writing to a hash cannot fail
	f.out = outer
	return hash.Sum(nil)
}

func (f *fingerprint) writeUint(n uint64) {
	_, _ = f.out.Write(binary.AppendUvarint(f.out.AvailableBuffer(), n))
}

func (f *fingerprint) writeString(s string) {
	f.writeUint(uint64(len(s)))
	_, _ = f.out.WriteString(s)
}

var (
	fileType       = reflect.TypeFor[File]()
	openFileType   = reflect.TypeFor[os.File]()
	envFactoryType = reflect.TypeFor[lrm.EnvFactory]()
	stepsType      = reflect.TypeFor[[]lrm.Step]()
	positionsType  = reflect.TypeFor[[]lrm.Position]()
)

func (f *fingerprint) writeValue(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == fileType:
		f.writeFile(v.String())
	case v.Type() == stepsType && v.CanInterface():
		f.writeSteps(v.Interface().([]lrm.Step))
	case v.Type() == positionsType && v.CanInterface():
		f.writePositions(v.Interface().([]lrm.Position))
	case kind == reflect.String:
		f.writeString(v.String())
	case v.CanInt():
		f.writeUint(uint64(v.Int()))
	case v.CanUint():
		f.writeUint(v.Uint())
	case v.CanFloat():
		f.writeUint(math.Float64bits(v.Float()))
	case kind == reflect.Bool || v.CanComplex():
		f.writeString(fmt.Sprintf("%#v", v))
	case v.Type() == openFileType:
		f.opaqueErr = errors.New("its input holds an os.File, whose content is not hashed")
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			f.writeValue(field)
		}
	case kind == reflect.Slice || kind == reflect.Array:
		f.writeUint(uint64(v.Len()))
		for i := range v.Len() {
			f.writeValue(v.Index(i))
		}
	case v.IsNil():
		f.writeString("")
	case kind == reflect.Interface:
		f.writeString(v.Elem().Type().String())
		f.addType(v.Elem().Type())
		f.writeValue(v.Elem())
	case kind == reflect.Pointer || kind == reflect.Map:
		f.writeReference(v)
	case kind == reflect.Func:
		f.writeFunction(v)
	default:
		f.opaqueErr = fmt.Errorf("its input holds a %v", v.Type())
	}
}

// writeReference writes the digest of a pointer's target or a map's entries, which it computes once.
func (f *fingerprint) writeReference(v reflect.Value) {
	ref := reference{v.Pointer(), v.Type()}
	if depth, isCycle := f.depths[ref]; isCycle {
		f.writeString(fmt.Sprint("up ", len(f.depths)-depth))
		return
	}
	if f.digests[ref] == nil {
		f.depths[ref] = len(f.depths)
		f.digests[ref] = f.computeDigest(func() { f.writeReferent(v) })
		delete(f.depths, ref)
	}
	f.writeString(string(f.digests[ref]))
}

func (f *fingerprint) writeReferent(v reflect.Value) {
	if v.Kind() == reflect.Pointer {
		f.writeValue(v.Elem())
		return
	}
	var entryDigests [][]byte
	for key, element := range v.Seq2() {
		entryDigests = append(entryDigests, f.computeDigest(func() { f.writeValue(key); f.writeValue(element) }))
	}
	slices.SortFunc(entryDigests, bytes.Compare)
	f.writeString(string(bytes.Join(entryDigests, nil)))
}

// writeSteps and writePositions avoid reflection, since traces can have millions of steps.
func (f *fingerprint) writeSteps(steps []lrm.Step) {
	data := binary.AppendUvarint(f.buffer[:0], uint64(len(steps)))
	for t, step := range steps {
		if t > 0 && step.Label == steps[t-1].Label {
			data = append(data, 0)
		} else {
			text := step.Label.Text()
			data = append(binary.AppendUvarint(data, 1+uint64(len(text))), text...)
		}
		data = appendFloat(binary.AppendVarint(data, int64(step.Action)), step.Reward)
	}
	f.writeBuffer(data)
}

func (f *fingerprint) writePositions(positions []lrm.Position) {
	data := binary.AppendUvarint(f.buffer[:0], uint64(len(positions)))
	for _, position := range positions {
		data = appendFloat(appendFloat(data, position.X), position.Y)
	}
	f.writeBuffer(data)
}

// appendFloat reverses the bytes of x, so that a round number takes a varint of one to three bytes.
func appendFloat(data []byte, x float64) []byte {
	return binary.AppendUvarint(data, bits.ReverseBytes64(math.Float64bits(x)))
}

// writeBuffer writes data, and keeps its storage for reuse.
func (f *fingerprint) writeBuffer(data []byte) {
	_, _ = f.out.Write(data)
	f.buffer = data
}

func (f *fingerprint) writeFile(path string) {
	digest, err := cachekey.HashFile(path)
	f.writeString(path)
	f.writeString(string(digest))
	f.hasFile, f.readErr = true, cmp.Or(f.readErr, err)
}

func (f *fingerprint) writeFunction(v reflect.Value) {
	if v.Type() == envFactoryType && v.CanInterface() && f.writeEnv(v.Interface().(lrm.EnvFactory)()) {
		return
	}
	symbol := lookupSymbol(v)
	f.writeString(symbol.Package + "." + symbol.Name)
	// The literal in a library's var f = func() {…} is named init.func1, and captures nothing.
	suffix, isInitLiteral := strings.CutPrefix(symbol.Name, "init.func")
	if token.IsIdentifier(symbol.Name) || isInitLiteral && symbol.Package != "main" && !strings.Contains(suffix, ".") {
		f.symbols[symbol] = true
	} else {
		f.opaqueErr = fmt.Errorf("%s is a closure", formatSymbol(symbol))
	}
}

// writeEnv hashes an environment's initial state, which includes whatever its factory
// captured or read from a file. It reports whether all of that state could be hashed.
func (f *fingerprint) writeEnv(env lrm.Env) bool {
	defer lrm.CloseEnv(env)
	inner := newFingerprint()
	inner.symbols = f.symbols
	if keyer, ok := lrm.EnvAs[lrm.CacheKeyer](env); ok {
		f.writeString(keyer.CacheKey())
		if v := reflect.ValueOf(keyer); v.Kind() == reflect.Pointer {
			inner.digests[reference{v.Pointer(), v.Type()}] = []byte{} // so that only the fields of its wrappers are hashed
		}
	} else {
		env.Reset(0)
	}
	f.writeString(string(inner.computeDigest(func() { inner.writeValue(reflect.ValueOf(&env).Elem()) })))
	return inner.opaqueErr == nil && inner.readErr == nil
}

// addType adds t and the types that it is composed of to the symbols, since their methods may run.
func (f *fingerprint) addType(t reflect.Type) {
	if f.seenTypes[t] {
		return
	}
	f.seenTypes[t] = true
	if name, typeArguments, _ := strings.Cut(t.Name(), "["); t.PkgPath() != "" {
		f.symbols[cachekey.Symbol{Package: t.PkgPath(), Name: name}] = true
		for argument := range strings.FieldsFuncSeq(typeArguments, func(r rune) bool { return strings.ContainsRune(" []*,(){};", r) }) {
			if pkg, name, ok := strings.CutLast(argument, "."); ok {
				f.symbols[cachekey.Symbol{Package: pkg, Name: name}] = true
			}
		}
	}
	switch t.Kind() {
	case reflect.Map:
		f.addType(t.Key())
		f.addType(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		f.addType(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			f.addType(field.Type)
		}
	}
}

func lookupSymbol(function reflect.Value) cachekey.Symbol {
	fullName := runtime.FuncForPC(function.Pointer()).Name()
	baseStart := strings.LastIndex(fullName, "/") + 1
	base, name, _ := strings.Cut(fullName[baseStart:], ".")
	importPath, _ := url.PathUnescape(fullName[:baseStart] + base) // the linker escapes dots
	return cachekey.Symbol{Package: importPath, Name: name}
}

// formatSymbol returns a name such as envs.Cookie.
func formatSymbol(s cachekey.Symbol) string { return path.Base(s.Package) + "." + s.Name }

func formatFunction(function any) string {
	return formatSymbol(lookupSymbol(reflect.ValueOf(function)))
}
