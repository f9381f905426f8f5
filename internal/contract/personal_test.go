package contract

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatMarksAColumnAsPersonal(t *testing.T) {
	for isPersonal, marks := range map[bool][]string{
		true: {
			"classification: Restricted", "classification: PersonalData", "classification: non-sensitive PII", "classification: PII.NonSensitive",
			"classification: 'PII, do not share'", "classification: pii_no_export", "classification: Personally Identifiable",
			"pii: true", "tags: [sales, PII]", "customProperties: [{property: containsPII, value: email}]",
		},
		false: {
			"classification: confidential", "classification: non-PII", "classification: NonPII", "classification: PII.None",
			"classification: does not contain any PII", "pii: false", "tags: [no_pii, personal-loans]",
			"customProperties: [{property: pii, value: No}, {property: caseSensitive, value: true}]",
		},
	} {
		for _, mark := range marks {
			contracts, err := Parse("{apiVersion: v3.1.0, schema: [{name: t, properties: [{name: c, " + mark + "}]}]}")
			require.NoError(t, err)
			assert.Equal(t, isPersonal, contracts[0].Tables[0].Personal != nil, mark)
		}
	}
}
