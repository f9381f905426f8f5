package ingest

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"tributary/lineage"
)

const tagKey = "chargeback"

// mentionsTag spares most statements a search of their comments.
func mentionsTag(text string) bool {
	return strings.Contains(text, "harge") || strings.Contains(text, "HARGE")
}

// appendTag adds a value to a list that has one per line.
func appendTag(dst []byte, key, tag string) []byte {
	if tag = strings.TrimSpace(tag); tag == "" || !strings.EqualFold(strings.TrimSpace(key), tagKey) {
		return dst
	}
	if len(dst) > 0 {
		dst = append(dst, '\n')
	}
	return append(dst, tag...)
}

// appendTags reads JSON in each engine's shape: an object, a list of keys and
// values, or a list of key=value texts.
func appendTags(dst []byte, text string) []byte {
	if !mentionsTag(text) {
		return dst
	}
	tags := gjson.Parse(text)
	tags.ForEach(func(key, item gjson.Result) bool {
		switch {
		case tags.IsObject():
			dst = appendTag(dst, key.Str, item.String())
		case item.IsObject():
			dst = appendTag(dst, Member(item, "key").Str, Member(item, "value").String())
		case tags.IsArray():
			name, tag, _ := strings.Cut(item.Str, "=")
			dst = appendTag(dst, name, tag)
		}
		return true
	})
	return dst
}

// appendCommentTags reads comments that hold JSON, as dbt and Looker write them,
// or sqlcommenter's key='value' pairs.
func appendCommentTags(dst []byte, dialect *lineage.Dialect, sql string) []byte {
	for comment := range dialect.Comments(sql) {
		if start := strings.IndexByte(comment, '{'); start >= 0 {
			dst = appendTags(dst, comment[start:])
		}
		for pair := range strings.SplitSeq(comment, ",") {
			key, quoted, _ := strings.Cut(pair, "=")
			tag := strings.Trim(strings.TrimSpace(quoted), `'"`)
			if decoded, err := url.PathUnescape(tag); err == nil {
				tag = decoded
			}
			dst = appendTag(dst, key, tag)
		}
	}
	return dst
}

// Member returns an object's value for a key, ignoring case.
func Member(object gjson.Result, key string) (found gjson.Result) {
	object.ForEach(func(name, member gjson.Result) bool {
		if strings.EqualFold(name.Str, key) {
			found = member
		}
		return !found.Exists()
	})
	return found
}
