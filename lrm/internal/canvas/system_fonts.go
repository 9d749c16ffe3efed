package canvas

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/adrg/xdg"
	"golang.org/x/image/font/sfnt"
)

var systemFonts = newFontIndex(xdg.FontDirs...)

// A fontIndex finds a font for a rune among the files in some directories. It
// reads no file until it is first used, and is safe for concurrent use.
type fontIndex struct {
	loadFonts  func() []*sfnt.Font
	fontByRune sync.Map // a cache of findFont
}

func newFontIndex(directories ...string) *fontIndex {
	return &fontIndex{loadFonts: sync.OnceValue(func() (fonts []*sfnt.Font) {
		for _, path := range listFontFiles(directories) {
			if f, err := parseFontFile(path); err == nil { // sfnt does not support every font
				fonts = append(fonts, f)
			}
		}
		return fonts
	})}
}

// findFont returns the first font that can draw r, or nil if none can.
func (index *fontIndex) findFont(r rune) *sfnt.Font {
	if cached, ok := index.fontByRune.Load(r); ok {
		return cached.(*sfnt.Font)
	}
	var found *sfnt.Font
	for _, f := range index.loadFonts() {
		if len(loadOutline(f, r)) > 0 || unicode.IsSpace(r) && hasGlyph(f, r) {
			found = f
			break
		}
	}
	index.fontByRune.Store(r, found)
	return found
}

// listFontFiles returns the TrueType and OpenType files under directories.
// Those whose names suggest a regular sans-serif font, like the default one, come first.
func listFontFiles(directories []string) (paths []string) {
	for _, directory := range directories {
		// The callback returns no error, so a missing or unreadable directory is skipped.
		_ = fs.WalkDir(os.DirFS(directory), ".", func(path string, _ fs.DirEntry, _ error) error {
			if slices.Contains([]string{".ttf", ".ttc", ".otf", ".otc"}, strings.ToLower(filepath.Ext(path))) {
				paths = append(paths, filepath.Join(directory, path))
			}
			return nil
		})
	}
	styleWord := regexp.MustCompile(`(?i)serif|mono|math|italic|oblique|condensed|thin|light|medium|bold|black`)
	countStyleWords := func(path string) int { return len(styleWord.FindAllString(filepath.Base(path), -1)) }
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(countStyleWords(a), countStyleWords(b)) })
	return paths
}
