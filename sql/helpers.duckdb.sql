-- Where engines differ, the models call these, and those in internal/dialect/helpers.go.

-- Money. DuckDB divides decimals as floats, so shares are worked out in whole
-- millionths of millionths, rounded half away from zero.
create macro share_of_units(units, part, total) as -- In two steps, as units * part may not fit.
    units // total * part + (units % total * part + sign(units) * sign(part) * (total // 2)) // total;
create macro share(amount, part, total) as from_units(share_of_units(units(amount), part, total));
create macro times(amount, factor) as share(amount, units(factor), units(1));

-- Time. All timestamps are UTC.
create macro period_of(moment) as strftime(moment, '%Y-%m');
create macro period_start(period) as cast(period || '-01' as timestamp);
create macro period_end(period) as period_start(period) + interval 1 month;
create macro micros(moment) as epoch_us(moment);
create macro plus_days(moment, days) as moment + to_days(cast(days as integer));
create macro minus_millis(moment, millis) as moment - to_microseconds(millis * 1000);
create macro hour_number(microseconds) as microseconds // 3600000000;
create macro numbers(low, high) as generate_series(low, high);
create macro months(first_period, last_period) as
    generate_series(period_start(first_period), period_start(last_period), interval 1 month);
create macro days(first_day, last_day) as
    cast(generate_series(cast(first_day as timestamp), cast(last_day as timestamp), interval 1 day) as date[]);
create macro pacific_midnight(day) as timezone('UTC', timezone('America/Los_Angeles', cast(day as timestamp)));

-- Text and lists.
create macro matches(text, pattern) as regexp_full_match(text, pattern);
create macro without(text, pattern) as regexp_replace(text, pattern, '');
create macro lines(text) as string_split(text, chr(10));
create macro joined(items, separator) as array_to_string(items, separator);
create macro joined_rows(text, separator) as string_agg(text, separator);
create macro size_of(items) as coalesce(len(items), 0);
create macro has(items, item) as coalesce(list_contains(items, item), false);
create macro digest(text) as whole(md5_number_lower(text));
create macro place(file, line, record) as
    file || ':' || line || case when record > line then ' (record ' || record || ')' else '' end;

-- JSON.
create macro json_text(document, path) as json_extract_string(document, path);
create macro json_texts(document, path) as json_extract_string(document, path);
create macro json_items(document) as cast(json_extract(document, '$[*]') as varchar[]);
create macro is_json_array(document) as case when json_valid(document) then json_type(document) = 'ARRAY' else false end;
create macro json_names(document) as json_keys(document);
create macro json_values(document) as json_extract_string(document, '$.*');
create macro amounts(texts) as list_transform(texts, lambda text: try_cast(text as decimal(38, 12)));
create macro total_of(items) as coalesce(list_sum(items), 0);
create macro count_of(items) as coalesce(list_count(items), 0);

-- An object's members as sorted name=value texts, spelled one way.
create macro json_facts(document) as list_sort(list_transform(
    list_zip(json_names(document), json_values(document)),
    lambda member: regexp_replace(lower(member[1]), '[^a-z0-9]', '', 'g') || '='
        || regexp_replace(lower(member[2]), '^0*(\d+?)(\.0+)?$', '\1') -- A spreadsheet respells numbers.
));
create macro facts_named(facts, names) as list_filter(facts, lambda fact: has(names, split_part(fact, '=', 1)));
create macro plus_facts(facts, more) as list_concat(coalesce(facts, []), list_filter(more, lambda fact: fact is not null));
