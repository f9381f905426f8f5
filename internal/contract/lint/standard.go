package lint

import "tributary/internal/contract"

// Parts that most others may have.
var (
	stableID         = matching(`^[^\s.#/\\@!%&^]+$`, `free of spaces and of . # / \ @ ! % & ^`)
	tags             = listOf("a tag", text)
	identified       = keys{"id": newer(stableID)}
	customProperties = listOf("a custom property", section(identified.with("property?",
		keys{"value?": anything, "description": newer(text), "vendor": newer(text)})))
	definitions = listOf("an authoritative definition", section(identified.with("url! type!", keys{"description": newer(text)})))
	annotations = keys{"tags": tags, "customProperties": customProperties, "authoritativeDefinitions": definitions}
	// newerAnnotations are those of the parts that had none in 3.0.
	newerAnnotations = keys{"tags": newer(tags), "customProperties": newer(customProperties), "authoritativeDefinitions": newer(definitions)}
)

var (
	roles = listOf("a role", section(identified.with("role! description access firstLevelApprovers secondLevelApprovers",
		keys{"customProperties": customProperties})))
	members = listOf("a team member", section(identified.with("username? name description role dateIn dateOut replacedByUsername",
		newerAnnotations)))
	namedTeam = closed(annotations.with("name description", keys{"id": stableID, "members": members}))
	support   = listOf("a support channel", section(identified.with("channel! url description tool scope invitationUrl",
		keys{"customProperties": newer(customProperties)})))
	price = section(identified.with("priceCurrency priceUnit", keys{"priceAmount": number}))
	sla   = section(identified.with("property! unit element driver", keys{
		"value!": scalar, "valueExt": scalar, "description": newer(text), "scheduler": newer(text), "schedule": newer(text),
		"customProperties": newer(customProperties), "authoritativeDefinitions": newer(definitions),
	}))
	instructions = closed(keys{
		"instructions":       text,
		"verifiedStatements": listOf("a verified statement", closed(annotations.with("id question! answer"))),
		"constraints":        listOf("a constraint", closed(annotations.with("id constraint!"))),
	})
	rootKeys = closed(annotations.with("id! version! name status tenant domain dataProduct slaDefaultElement contractCreatedTs", keys{
		"apiVersion!": oneOf("v3.2.0 v3.1.0 v3.0.2 v3.0.1 v3.0.0 v2.2.2 v2.2.1 v2.2.0"),
		"kind!":       oneOf("DataContract"),
		"description": open(keys{"customProperties": customProperties, "authoritativeDefinitions": definitions}.with("purpose usage limitations")),
		"servers":     listOf("a server", server), "schema": listOf("a table", table), "slaProperties": listOf("an SLA property", sla),
		"support": support, "price": price, "team": team, "roles": roles, "context": aiContext,
	}))
)

func root(l *linter, n *node, name string) {
	if rootKeys(l, n, name); n.Is(contract.Map) && l.minor < 2 {
		l.requireValue(n, name, "status")
	}
}

func team(l *linter, n *node, name string) {
	if n.Is(contract.List) {
		members(l, n, name)
	} else {
		namedTeam(l, n, name)
	}
}

func aiContext(l *linter, n *node, name string) {
	if !n.Is(contract.String) {
		instructions(l, n, name)
	}
}
