# Who may do what with a table. The other packages only translate their engine's requests to these actions:
#
#   read       its rows and metadata
#   aggregate  have totals worked out from it inside its region
#   write      create, change, rename or drop it
#   maintain   compact it and expire its snapshots
#   verify     move its `verified` tag
package tributary.access

settings := data.contracts.settings

listed(who, patterns) if who in patterns

listed(who, patterns) if {
	who != ""
	some pattern in patterns
	contains(pattern, "*")
	glob.match(pattern, null, who)
}

listed_for(who, by_region, region) if {
	some key in ["*", region]
	listed(who, by_region[key])
}

is_group(who) if listed(who, settings.group)

is_open(table) if {
	table.aggregate
	count(table.personal) == 0
}

# Residency outranks whatever else a contract gives the group.
barred(who, table) if {
	is_group(who)
	not is_open(table)
}

is_writer(who, table) if who == table.writer

is_writer(who, table) if {
	who == table.previous_writer
	time.now_ns() / 1000000000 < table.previous_writer_until
}

# An engine has one credential for all its users, and puts their requests to this policy itself.
holds(who, "write", table) if listed_for(who, settings.engines, table.region)

holds(who, "write", table) if is_writer(who, table)

holds(who, "maintain", table) if listed(who, table.maintainers)

holds(who, "read", table) if listed(who, table.readers)

holds(who, "read", _) if is_group(who)

holds(who, "verify", table) if listed_for(who, settings.verifiers, table.region)

granted_by := {
	"read": ["write", "read", "maintain", "verify"],
	"aggregate": ["write", "read", "maintain", "verify"],
	"write": ["write"],
	"maintain": ["write", "maintain"],
	"verify": ["verify"],
}

may(who, action, name) if {
	who != ""
	table := data.contracts.tables[name]
	not barred(who, table)
	some right in granted_by[action]
	holds(who, right, table)
}

may(who, action, name) if {
	action != "verify"
	not data.contracts.tables[name]
	some prefix, area in settings.ungoverned
	within(name, prefix)
	uses(who, action, area)
}

within(name, prefix) if startswith(concat("", [name, "."]), concat("", [prefix, "."]))

uses(who, action, area) if {
	not is_group(who)
	some right in granted_by[action]
	holds_in(who, right, area)
}

holds_in(who, "write", area) if listed(who, area.principals)

holds_in(who, "write", area) if listed_for(who, settings.engines, area.region)

holds_in(who, "read", area) if listed_for(who, settings.verifiers, area.region)

# A space is a catalog or a namespace. It shows only to those who have something in it.
may_within(who, action, space) if {
	some name in data.contracts.named[who]
	startswith(name, concat("", [space, "."]))
	may(who, action, name)
}

may_within(who, action, space) if {
	some name in data.contracts.samples[space]
	may(who, action, name)
}

may_within(who, action, space) if {
	some prefix, area in settings.ungoverned
	overlap(space, prefix)
	uses(who, action, area)
}

overlap(a, b) if within(a, b)

overlap(a, b) if within(b, a)

is_known(who) if {
	some name in data.contracts.named[who]
	may(who, "read", name)
}

is_known(who) if {
	some space, names in data.contracts.samples
	not contains(space, ".")
	some name in names
	may(who, "read", name)
}

is_known(who) if {
	some area in settings.ungoverned
	uses(who, "read", area)
}

# What follows answers Tributary's own questions: {principal, action, table or namespace, columns}.
default allow := false

allow if may(input.principal, input.action, input.table)

allow if may_within(input.principal, input.action, input.namespace)

allow if {
	input.action == "aggregate"
	is_group(input.principal)
	data.contracts.tables[input.table]
	count(personal_asked) == 0
}

personal_asked contains column if {
	some column in data.contracts.tables[input.table].personal
	some named in input.columns
	overlap(lower(named), column)
}

personal_asked contains column if {
	"*" in input.columns
	some column in data.contracts.tables[input.table].personal
}

is_engine if listed(input.principal, settings.engines[_])

asks_for_group if is_group(input.principal)

decision := {"allow": allow, "reason": reason}

asked := data.contracts.tables[input.table]

reason := "" if {
	allow
} else := "nothing in it is open to this principal" if {
	input.namespace
} else := "no contract covers it" if {
	not asked
} else := sprintf("%s is personal", [min(personal_asked)]) if {
	input.action == "aggregate"
	is_group(input.principal)
} else := "the group sees only aggregate tables without personal columns" if {
	barred(input.principal, asked)
} else := "only its region's verifier moves the verified tag" if {
	input.action == "verify"
} else := "its contract doesn't list this reader" if {
	input.action in {"read", "aggregate"}
} else := "its contract names no writer" if {
	asked.writer == ""
} else := "the overlap for its previous writer has ended" if {
	asked.previous_writer == input.principal
} else := sprintf("its writer is %s", [asked.writer])
