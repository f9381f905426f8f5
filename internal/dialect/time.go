package dialect

// Grain is a period of the calendar. Weeks start on Monday, and years on 1 January.
type Grain string

// The grains.
const (
	Day     Grain = "day"
	Week    Grain = "week"
	Month   Grain = "month"
	Quarter Grain = "quarter"
	Year    Grain = "year"
)

// Grains lists them from fine to coarse.
var Grains = []Grain{Day, Week, Month, Quarter, Year}
