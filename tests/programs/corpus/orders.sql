-- Fills, indexes, joins and changes a table of $rows rows.
pragma synchronous = off;
create table orders (id integer primary key, customer integer, item text, price integer);
insert into orders
    select value, value * 7919 % 5003, printf('item %x', value * 104729 % 20011), value * 31 % 997
    from generate_series(1, $rows);
create index by_customer on orders (customer);
create index by_item on orders (item);
select item, sum(price) from orders group by item order by 2 desc, 1 limit 5;
select count(*) from orders a join orders b on b.id = a.customer where a.item like '%a%';
update orders set price = price + 1, item = upper(item) where customer % 3 = 0;
select max(place) from (select rank() over (partition by customer order by price) place from orders);
pragma integrity_check;
