const names = (...texts: string[]): ReadonlySet<string> =>
	new Set(texts.join(' ').trim().split(/\s+/));

/** PostgreSQL marks these immutable or stable, which means that they cannot change the database. */
const STABLE = `
	abbrev abs acos acosd acosh age area array_agg array_append array_cat array_dims array_fill
	array_length array_lower array_ndims array_position array_positions array_prepend array_remove
	array_replace array_reverse array_sort array_to_json array_to_string array_to_tsvector array_upper
	any_value ascii asin asind asinh atan atan2 atan2d atand atanh avg bit_and bit_count bit_length
	bit_or bit_xor bool bool_and bool_or box broadcast btrim cardinality casefold cbrt ceil ceiling
	center char_length character_length chr circle col_description concat concat_ws convert
	convert_from convert_to corr cos cosd cosh cot cotd count covar_pop covar_samp crc32 cume_dist
	current_database current_schema current_schemas current_setting date date_add date_bin date_part
	date_subtract date_trunc datemultirange daterange decode degrees dense_rank diameter div encode
	enum_first enum_last enum_range erf erfc every exp extract factorial family first_value float4
	float8 floor format format_type gcd generate_series generate_subscripts get_bit get_byte
	has_any_column_privilege has_column_privilege has_database_privilege has_function_privilege
	has_schema_privilege has_sequence_privilege has_table_privilege height host hostmask
	inet_client_addr inet_client_port inet_server_addr inet_server_port initcap int2 int4 int4range
	int8 int8range is_normalized isempty isfinite
	json_agg json_agg_strict json_array_elements json_array_elements_text json_array_length
	json_build_array json_build_object json_each json_each_text json_extract_path
	json_extract_path_text json_object json_object_agg json_object_keys json_populate_record
	json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_typeof
	jsonb_agg jsonb_agg_strict jsonb_array_elements jsonb_array_elements_text jsonb_array_length
	jsonb_build_array jsonb_build_object jsonb_concat jsonb_contains jsonb_each jsonb_each_text
	jsonb_exists jsonb_exists_all jsonb_exists_any jsonb_extract_path jsonb_extract_path_text
	jsonb_insert jsonb_object jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_match
	jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_populate_record
	jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_set_lax jsonb_strip_nulls jsonb_to_record
	jsonb_to_recordset jsonb_to_tsvector jsonb_typeof
	justify_days justify_hours justify_interval lag last_value lcm lead left length like_escape line
	ln log log10 lower lower_inc lower_inf lpad lseg ltrim make_date make_interval make_time
	make_timestamp make_timestamptz masklen max md5 min min_scale mod mode money netmask network
	normalize now npoints nth_value ntile num_nonnulls num_nulls numnode numrange obj_description
	octet_length overlaps overlay parse_ident percent_rank percentile_cont percentile_disc
	pg_backend_pid pg_collation_for pg_column_size pg_encoding_to_char pg_function_is_visible
	pg_get_constraintdef pg_get_expr pg_get_function_arguments pg_get_function_identity_arguments
	pg_get_function_result pg_get_functiondef pg_get_indexdef pg_get_keywords pg_get_partkeydef
	pg_get_ruledef pg_get_serial_sequence pg_get_triggerdef pg_get_userbyid pg_get_viewdef pg_has_role
	pg_input_is_valid pg_postmaster_start_time pg_size_bytes pg_size_pretty pg_table_is_visible
	pg_type_is_visible pg_typeof phraseto_tsquery pi plainto_tsquery point polygon position pow power
	querytree quote_ident quote_literal quote_nullable radians radius range_agg range_intersect_agg
	range_merge rank regexp_count regexp_instr regexp_like regexp_match regexp_matches regexp_replace
	regexp_split_to_array regexp_split_to_table regexp_substr regr_avgx regr_avgy regr_count
	regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace reverse right round
	row_number row_to_json rpad rtrim scale set_bit set_byte set_masklen setweight sha224 sha256
	sha384 sha512 shobj_description sign similar_to_escape sin sind sinh split_part sqrt starts_with
	statement_timestamp stddev stddev_pop stddev_samp string_agg string_to_array string_to_table strip
	strpos substr substring sum system_user tan tand tanh text to_ascii to_bin to_char to_date to_hex
	to_json to_jsonb to_number to_oct to_regclass to_regnamespace to_regproc to_regrole to_regtype
	to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim_array trim_scale trunc
	ts_headline ts_rank ts_rank_cd tsrange tstzrange tsvector_to_array unistr unnest upper upper_inc
	upper_inf uuid_extract_timestamp uuid_extract_version var_pop var_samp variance version
	websearch_to_tsquery width width_bucket xml_is_well_formed xmlagg xmlcomment xmlexists xpath
	xpath_exists`;

/** Marked volatile, in one form at least, only because they read a clock, a disk or chance. */
export const VOLATILE_READS = names(`
	array_sample array_shuffle clock_timestamp current_query gen_random_uuid pg_blocking_pids
	pg_database_size pg_indexes_size pg_is_in_recovery pg_relation_size pg_table_size
	pg_tablespace_size pg_total_relation_size random random_normal timeofday timezone uuidv4 uuidv7`);

/** From pg_trgm, unaccent, fuzzystrmatch, earthdistance, pgvector and PostGIS. */
const EXTENSIONS = `
	similarity strict_word_similarity word_similarity unaccent difference dmetaphone levenshtein
	metaphone soundex earth_box earth_distance ll_to_earth cosine_distance inner_product l1_distance
	l2_distance vector_dims st_area st_asgeojson st_astext st_buffer st_centroid st_contains
	st_distance st_distancesphere st_dwithin st_geogfromtext st_geomfromtext st_intersects st_length
	st_makeenvelope st_makepoint st_point st_setsrid st_transform st_within st_x st_y`;

export const POSTGRES_FUNCTIONS = names(STABLE, ...VOLATILE_READS, EXTENSIONS);

/** An operator calls a function, so one that a database has made up may write. */
export const POSTGRES_OPERATORS = names(`
	= <> < <= > >= + - * / % ^ |/ ||/ @ & | # ~ << >> || && !! ^@ ~* !~ !~* ~~ ~~* !~~ !~~* -> ->> #>
	#>> #- @> <@ ? ?| ?& @? @@ @@@ <<= >>= &< &> -|- ~= <-> <=> <#> <+> <% %> <<-> <->> <@>`);
