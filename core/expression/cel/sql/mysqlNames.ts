/** Built-in functions that change nothing. SLEEP, GET_LOCK, LOAD_FILE and LAST_INSERT_ID are left out. */
const FUNCTIONS = `
	abs acos adddate addtime any_value ascii asin atan atan2 avg bin bin_to_uuid bit_and bit_count
	bit_length bit_or bit_xor cast ceil ceiling char char_length character_length charset coalesce
	collation concat concat_ws connection_id conv convert convert_tz cos cot count crc32 cume_dist
	curdate current_date current_role current_time current_timestamp current_user curtime database
	date date_add date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear degrees
	dense_rank elt exp export_set extract field find_in_set first_value floor format format_bytes
	found_rows from_base64 from_days from_unixtime get_format greatest group_concat grouping hex hour
	if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa insert instr is_ipv4 is_ipv6 is_uuid isnull
	json_array json_array_append json_array_insert json_arrayagg json_contains json_contains_path
	json_depth json_extract json_insert json_keys json_length json_merge_patch json_merge_preserve
	json_object json_objectagg json_overlaps json_pretty json_quote json_remove json_replace
	json_search json_set json_table json_type json_unquote json_valid json_value lag last_day
	last_value lcase lead least left length ln localtime localtimestamp locate log log10 log2 lower
	lpad ltrim make_set makedate maketime max md5 microsecond mid min minute mod month monthname now
	nth_value ntile nullif oct octet_length ord percent_rank period_add period_diff pi point position
	pow power quarter quote radians rand rank regexp_instr regexp_like regexp_replace regexp_substr
	repeat replace reverse right round row_number rpad rtrim schema sec_to_time second session_user
	sha sha1 sha2 sign sin soundex space sqrt st_area st_asgeojson st_astext st_contains st_distance
	st_distance_sphere st_geomfromtext st_intersects st_latitude st_longitude st_srid st_within st_x
	st_y std stddev stddev_pop stddev_samp str_to_date strcmp subdate substr substring
	substring_index subtime sum sysdate system_user tan time time_format time_to_sec timediff
	timestamp timestampadd timestampdiff to_base64 to_days to_seconds trim truncate ucase unhex
	unix_timestamp upper user utc_date utc_time utc_timestamp uuid uuid_to_bin var_pop var_samp
	variance version week weekday weekofyear year yearweek`;

const KEYWORDS = `
	against all analyze and any as between binary both by case columns datetime decimal distinct div
	double else except exists explain float from having in index intersect interval join key lateral
	leading like match nchar not numeric of on or over partition regexp rlike rollup row select some
	straight_join then trailing union using values varchar when where xor`;

/** The words that may stand before a bracket. Any other may be a stored function, which can write. */
export const MYSQL_BEFORE_BRACKET: ReadonlySet<string> = new Set(
	`${FUNCTIONS} ${KEYWORDS}`.trim().split(/\s+/),
);
