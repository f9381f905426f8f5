package dialect

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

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

// Length is the grain in months or else in days.
func (g Grain) Length() (months, days int) {
	switch g {
	case Day:
		return 0, 1
	case Week:
		return 0, 7
	case Month:
		return 1, 0
	case Quarter:
		return 3, 0
	case Year:
		return 12, 0
	}
	return 0, 0
}

// Start is the first day of the period that holds a day.
func (g Grain) Start(day time.Time) time.Time {
	if months, _ := g.Length(); months > 0 {
		return time.Date(day.Year(), day.Month()-(day.Month()-1)%time.Month(months), 1, 0, 0, 0, 0, time.UTC)
	}
	if g == Week {
		return day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	}
	return day
}

// LocalTime is what clocks in a zone show at an Instant, or at a Timestamp in UTC.
// Databricks needs its session to be in UTC for that, and so does Trino if the kind is Unknown.
func (d Dialect) LocalTime(moment string, kind Type, zone string) string {
	switch { // Both kinds have the same seconds since 1970.
	case kind != Unknown:
	case d == DuckDB || d == Postgres:
		moment = "TO_TIMESTAMP(EXTRACT(EPOCH FROM " + moment + "))"
	case d == Snowflake:
		moment, kind = "TO_TIMESTAMP_NTZ(DATE_PART(EPOCH_MICROSECOND, "+moment+"), 6)", Timestamp
	default:
		moment = d.Cast(moment, Instant)
	}
	if kind == Timestamp && zone == "UTC" {
		return moment
	}
	zone = d.Text(zone)
	switch {
	case d == BigQuery && kind == Timestamp:
		return "DATETIME(TIMESTAMP(" + moment + ", 'UTC'), " + zone + ")"
	case d == BigQuery:
		return "DATETIME(" + moment + ", " + zone + ")"
	case d == Snowflake && kind == Timestamp:
		return "CONVERT_TIMEZONE('UTC', " + zone + ", " + moment + ")"
	case d == Snowflake:
		return d.Cast("CONVERT_TIMEZONE("+zone+", "+moment+")", Timestamp)
	case d == Databricks:
		return "CONVERT_TIMEZONE('UTC', " + zone + ", " + d.Cast(moment, Timestamp) + ")"
	case d == Trino && kind == Timestamp:
		return d.Cast("AT_TIMEZONE(WITH_TIMEZONE("+moment+", 'UTC'), "+zone+")", Timestamp)
	case d == Trino:
		return d.Cast("AT_TIMEZONE("+moment+", "+zone+")", Timestamp)
	case kind == Timestamp:
		return "TIMEZONE(" + zone + ", TIMEZONE('UTC', " + moment + "))"
	}
	return "TIMEZONE(" + zone + ", " + moment + ")"
}

// Truncate is the first day of a date's period.
func (d Dialect) Truncate(date string, grain Grain) string {
	switch {
	case grain == Day:
		return date
	case d == BigQuery && grain == Week:
		return "DATE_TRUNC(" + date + ", ISOWEEK)"
	case d == BigQuery:
		return "DATE_TRUNC(" + date + ", " + strings.ToUpper(string(grain)) + ")"
	case d == Snowflake && grain == Week: // DATE_TRUNC would follow the account's WEEK_START.
		return d.AddDays(date, "1 - DAYOFWEEKISO("+date+")")
	case d == Databricks:
		return "TRUNC(" + date + ", '" + string(grain) + "')"
	case d == Postgres: // A date would be given the session's zone.
		date = d.Cast(date, Timestamp)
	}
	return d.Cast("DATE_TRUNC('"+string(grain)+"', "+date+")", Date)
}

// Extract is a date's year, quarter, month or day of the month.
func (d Dialect) Extract(date string, part Grain) string {
	return d.Cast("EXTRACT("+strings.ToUpper(string(part))+" FROM "+date+")", Integer)
}

// AddDays moves a date.
func (d Dialect) AddDays(date, days string) string {
	if d == DuckDB || d == Postgres {
		return "(" + date + " + CAST(" + days + " AS INTEGER))"
	}
	return d.add(date, days, "DAY")
}

// AddMonths moves a date, to the month's last day if that month is too short.
func (d Dialect) AddMonths(date string, months int) string {
	if d == DuckDB || d == Postgres {
		return d.Cast(fmt.Sprintf("%s + INTERVAL '%d months'", date, months), Date)
	}
	return d.add(date, strconv.Itoa(months), "MONTH")
}

func (d Dialect) add(date, count, unit string) string {
	switch d {
	case BigQuery:
		return "DATE_ADD(" + date + ", INTERVAL " + count + " " + unit + ")"
	case Trino:
		return "DATE_ADD('" + strings.ToLower(unit) + "', " + count + ", " + date + ")"
	case Databricks:
		return map[string]string{"DAY": "DATE_ADD(", "MONTH": "ADD_MONTHS("}[unit] + date + ", " + count + ")"
	}
	return d.Cast("DATEADD("+unit+", "+count+", "+date+")", Date)
}

// DaysBetween is one date minus another.
func (d Dialect) DaysBetween(later, earlier string) string {
	switch d {
	case BigQuery:
		return "DATE_DIFF(" + later + ", " + earlier + ", DAY)"
	case Trino:
		return "DATE_DIFF('day', " + earlier + ", " + later + ")"
	case Snowflake:
		return "DATEDIFF(DAY, " + earlier + ", " + later + ")"
	case Databricks:
		return "DATEDIFF(" + later + ", " + earlier + ")"
	}
	return "(" + later + " - " + earlier + ")"
}
