package formats

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A timestamp is the sum of its two parts. One float64 cannot order the nanoseconds since 1970.
type timestamp struct {
	integer  int64
	fraction float64
}

func (t timestamp) compare(other timestamp) int {
	if t.integer != other.integer {
		return cmp.Compare(t.integer, other.integer)
	}
	return cmp.Compare(t.fraction, other.fraction)
}

func newTimestamp(date time.Time) timestamp {
	return timestamp{date.Unix(), float64(date.Nanosecond()) / 1e9}
}

var errNotTimestamp = errors.New("not a number or a year-first time such as 2024-12-31 23:59:59 (give -time-layout for any other)")

// A timestampParser parses one column, which holds either numbers or dates.
type timestampParser struct {
	layout       string // of the previous date; "" before the first
	fixedLayout  bool   // the layout is Reader.TimeLayout
	isNumeric    bool   // the column has held a number
	decimalComma bool
}

func (p *timestampParser) parseTimestamp(field []byte) (timestamp, error) {
	field = bytes.TrimSpace(field)
	if p.layout == "" {
		t, err := parseNumericTimestamp(field, p.decimalComma)
		if p.isNumeric = p.isNumeric || err == nil; p.isNumeric || !errors.Is(err, errNotNumber) {
			return t, err
		}
	}
	if p.layout != "" && !p.fixedLayout {
		if date, ok := parseRFC3339(field); ok {
			return newTimestamp(date), nil
		}
	}
	text := string(field)
	date, err := time.Parse(p.layout, text)
	if err != nil && p.fixedLayout {
		return timestamp{}, errors.New("does not match the time layout " + strconv.Quote(p.layout))
	}
	if err != nil {
		layout := inferLayout(text)
		if date, err = time.Parse(layout, text); err != nil {
			return timestamp{}, errNotTimestamp
		}
		p.layout = layout
	}
	return newTimestamp(date), nil
}

// parseRFC3339 is the fast path for the most common dates. It also accepts a space
// for the T, and no zone for UTC. The time package parses this layout three times
// as fast as any other.
func parseRFC3339(field []byte) (date time.Time, ok bool) {
	if len(field) < len(time.DateTime) || len(field) > len(time.RFC3339Nano) || field[4] != '-' {
		return date, false
	}
	text := append(make([]byte, 0, len(time.RFC3339Nano)+1), field...)
	if separator := &text[len(time.DateOnly)]; *separator == ' ' {
		*separator = 'T'
	}
	if last := len(text) - 1; text[last] != 'Z' && (len(text) == len(time.DateTime) || text[last-2] != ':') {
		text = append(text, 'Z')
	}
	err := date.UnmarshalText(text) // unlike time.Parse, it does not allocate
	return date, err == nil
}

// parseNumericTimestamp is exact for any int64 with up to 15 decimals.
func parseNumericTimestamp(field []byte, decimalComma bool) (timestamp, error) {
	if n, err := strconv.ParseInt(string(field), 10, 64); err == nil {
		return timestamp{integer: n}, nil
	}
	x, err := parseNumber(field, decimalComma)
	if err != nil {
		return timestamp{}, err
	}
	if point := bytes.IndexAny(field, ".,"); point > 0 && !bytes.ContainsAny(field, "eEpP") {
		if n, err := strconv.ParseInt(string(field[:point]), 10, 64); err == nil {
			fraction, err := strconv.ParseFloat("0."+string(field[point+1:]), 64)
			return timestamp{n, math.Copysign(fraction, x)}, err
		}
	}
	switch integer, fraction := math.Modf(x); {
	case x >= math.MaxInt64:
		return timestamp{math.MaxInt64, x}, nil
	case x <= math.MinInt64:
		return timestamp{math.MinInt64, x}, nil
	default:
		return timestamp{int64(integer), fraction}, nil
	}
}

// yearFirstPattern captures the date's separator, the separator before the time, the
// seconds, AM or PM, the space before the zone, the zone, and the zone's abbreviation.
var yearFirstPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}([-/.])\d\d?[-/.]\d\d?(?:(T| +)\d\d?:\d\d(:\d\d)?(?:[.,]\d+)?( ?[AP]M)?(?:( ?)(Z|UTC|GMT|[-+][\d:]+)( [A-Z]{3,5})?)?)?$`)
})

// inferLayout returns the [time.Parse] layout of a year-first time, and [time.TimeOnly] for any other text.
func inferLayout(text string) string {
	match := yearFirstPattern().FindStringSubmatch(text)
	if match == nil {
		return time.TimeOnly
	}
	dateSeparator, timeSeparator, seconds, meridiem, zoneSeparator, zone, abbreviation := match[1], match[2], match[3], match[4], match[5], match[6], match[7]
	layout := "2006" + dateSeparator + "1" + dateSeparator + "2"
	if timeSeparator == "" {
		return layout
	}
	clock := "15:04"
	if seconds != "" {
		clock += ":05"
	}
	if meridiem != "" {
		clock = "3" + clock[len("15"):] + strings.Replace(meridiem, "AM", "PM", 1)
	}
	switch {
	case zone == "" || zone == "UTC" || zone == "GMT": // literal text in a layout
	case zone == "Z" || strings.Contains(zone, ":"):
		zone = "Z07:00"
	case len(zone) == len("+01"):
		zone = "Z07"
	default:
		zone = "Z0700"
	}
	if abbreviation != "" {
		zone += " MST"
	}
	return layout + timeSeparator + clock + zoneSeparator + zone
}
