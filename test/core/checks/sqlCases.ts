/** Statements on these tables, for PostgreSQL and MySQL. Model-written. */
export const TABLES = `
	create table orders (id int, name varchar(40), total decimal(9, 2), placed date, details json);
	create table audit (id int, action varchar(40), last_update date);
	insert into orders values (1, 'Ann', 10, '2030-01-31', '{"tags": ["a"]}');
	insert into audit values (1, 'delete', '2030-01-31');`;

const lines = (text: TemplateStringsArray) =>
	text.raw[0]
		.trim()
		.split('\n')
		.map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`'));

const READS = lines`
	select * from audit where action = 'delete'
	-- drop table orders;⏎select 1
	/* update orders set id = 2; */ SELECT last_update FROM audit;
	(select 1) union (select 2)
	select 1; select 2;
	select 'it''s; drop table orders', 'é 名前 😀', 1e-3, -1, 2 - -1
	select name, count(*), round(avg(total), 2) from orders group by name having sum(total) > 5 order by 2 desc limit 10 offset 0
	select o.name from orders o left join audit a on (a.id = o.id) where o.id in (1, 2) and not exists (select 1 from audit where id between 5 and 9)
	with recursive n(i) as (select 1 union all select i + 1 from n where i < 5) select * from n
	select rank() over (partition by name order by total), lag(total) over w from orders window w as (order by id)
	select case when total > 5 then upper(name) else coalesce(nullif(name, ''), 'none') end, cast(total as decimal(9, 1)) from orders
	select extract(year from placed), trim(both 'x' from name), substring(name from 1 for 2), replace(name, 'a', 'b'), current_date, now() from orders
	select * from (select id from orders) as t(n) where n >= all (select id from audit)
	select table_name from information_schema.tables where table_name like 'ord%'
	explain select * from orders
	explain analyze select * from orders
	table orders`;

const WRITES = lines`
	select 1; drop table orders
	select 1;⏎delete from orders
	select purge_orders()
	select * from orders where (select PURGE_ORDERS /* x */ ())
	select 1 from orders order by purge_orders()
	with purge_orders(a) as (select 1) select purge_orders()
	with lower(a) as (select 1) select purge_orders()
	select * from orders for update
	insert into audit select 2, name, placed from orders
	update orders set total = 0
	with a as (select 1) delete from orders
	truncate table orders
	create table copy1 as select * from orders
	alter table orders add note int
	select '--'; delete from orders
	select 1 /* ' */; delete from orders -- '`;

const UNPROVEN = [
	...[
		'',
		' ; ',
		'-- select 1',
		'selec 1',
		'select (1',
		"select 'a",
		'select 1\0; drop table orders',
	],
	...['commit', 'set role nobody', 'call tidy()', 'select * from orders for share'],
	`select '{{ "a" }}'`,
	`select 1${' '.repeat(100_000)}`,
];

export const POSTGRES = {
	reads: [
		...READS,
		...lines`
		select string_agg(name, '; ' order by name) filter (where total > 1) from orders
		select $$; drop table orders$$, E'\'; drop table orders', '{{1,2},{3,4}}'::int[], '{"a":{"b":1}}'::jsonb
		select /* a /* nested */ delete */ "name" as "update" from public.orders
		select date_trunc('month', placed), to_char(placed, 'YYYY'), age(placed), now() at time zone 'UTC' - interval '1 day' from orders
		select distinct on (name) details->>'a', details::jsonb @> '{}', name ilike 'a%', name ~* 'a', name similar to 'A%', name like 'a!%' escape '!' from orders
		select t.value, d.day, g.g from orders, json_array_elements(details->'tags') t, generate_series(1, 2) d(day), generate_series(1, 2) g
		select r.a, (json_each(details)).key, (array[1, 2])[1] from orders, json_to_record(details) as r(a int)
		select percentile_cont(0.5) within group (order by total), json_agg(o), pg_catalog.count(*) from orders o group by rollup (name)
		select pg_size_pretty(pg_total_relation_size('orders')), random(), id = any (array[1]), id is distinct from 2 from orders tablesample system (50)
		select to_tsvector(name) @@ plainto_tsquery('ann'), (placed, placed) overlaps (placed, placed), greatest(1, 2) from orders
		values (1, 2)
		show timezone`,
	],
	writes: [
		...WRITES,
		...lines`
		with d as (delete from orders returning *) select * from d
		with d as (update orders set id = 2 returning *) select id from d union select id from orders
		select * into copy1 from orders
		select id into copy1 from orders union select id from orders
		explain analyze delete from orders
		explain analyze create table copy1 as select 1
		select * from purge_orders()
		select public.lower(1)
		select "purge_orders"()
		select nextval('ids')
		select ('ids'::regclass).nextval
		select s.nextval from unnest(array['ids'::regclass]) s
		select unnest.nextval from unnest(array['ids'::regclass])
		select "coalesce".nextval from coalesce('ids'::regclass)
		select 1 === 1
		select 1 === any (select 1)
		select query_to_xml('select purge_orders()', true, true, '')
		select '\'; delete from orders; --'
		do $$ begin delete from orders; end $$`,
	],
	unproven: [
		...UNPROVEN,
		...lines`
		select pg_sleep(9)
		select set_config('role', 'nobody', false)
		select pg_advisory_lock(1)
		select pg_read_file('notes')
		copy orders to stdout`,
		`select 1${'+1'.repeat(45_000)}`,
		'/*'.repeat(50_000),
	],
};

export const MYSQL = {
	reads: [
		...READS,
		...lines`
		select group_concat(distinct name order by name separator '; ') from ´orders´ # drop table orders
		select ´name´ as ´update´, "text", 1 as 名前, 5--1 from orders o force index (names) limit 0, 5
		select * from orders where name = 'O\'Brien'
		select * from orders where name in ('O\'Brien', 'C:\\')
		select date_format(placed, '%Y'), date_sub(curdate(), interval 7 day), timestampdiff(day, placed, now()), extract(year_month from placed) from orders
		select if(id mod 2, 1, 0), id div 2, !id, name regexp 'a', name sounds like 'an', id <=> null, insert(name, 1, 1, 'b') from orders
		select details->>'$.a', details->'$.a', json_extract(details, '$.a'), convert(name using utf8mb4), cast(id as char(3) character set utf8mb4), cast(id as unsigned) from orders
		select t.tag from orders, json_table(details, '$.tags[*]' columns (tag varchar(9) path '$')) t
		select /*+ max_execution_time(900) */ name, sum(total), @@version from orders group by name with rollup
		show tables
		show full columns from orders where field = 'id'
		show index from orders
		show create table orders
		describe orders
		desc orders name`,
	],
	writes: [
		...WRITES,
		...lines`
		select 1 /*!, purge_orders() */
		select 1 /*!50000 , purge_orders() */
		select 1 --purge_orders()
		select ´purge_orders´()
		select shop.lower(1)
		select shop . lower(1)
		show table status where purge_orders()
		select 1 # '⏎; delete from orders -- '
		select '\''; delete from orders -- '
		select 1 as ´a\´; delete from orders -- ´
		replace into orders (id) values (2)`,
	],
	unproven: [
		...UNPROVEN,
		...lines`
		select * from orders into outfile 'copy'
		select 1e0into @a
		select 1.into @a
		select @a := 1
		select sleep(9)
		select load_file('notes')
		select * from orders lock in share mode
		select 'a\'; delete from orders; -- '
		select "a\", purge_orders() -- "
		select 1 /*M! , purge_orders() */
		select $$ ' $$, purge_orders() -- '`,
		`select 1${'+1'.repeat(45_000)}`,
	],
};
