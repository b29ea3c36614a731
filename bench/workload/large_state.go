package workload

import "fmt"

// largeState has queries that keep something for every order, and have few rows of results.
const largeState = `
CREATE STREAM orders (order_id BIGINT, user_id BIGINT, shop VARCHAR, city VARCHAR, amount DECIMAL(10,2))
  WITH (connector = 'generator', dataset = 'orders', rows = $ROWS);
CREATE STREAM payments (order_id BIGINT, method VARCHAR, paid DECIMAL(10,2))
  WITH (connector = 'generator', dataset = 'payments', rows = $ROWS);

-- query: join
SELECT shop, city, method, COUNT(*) AS pairs, SUM(amount - paid) AS unpaid, MAX(user_id) AS last_user
FROM orders o JOIN payments p ON p.order_id = o.order_id
GROUP BY shop, city, method;

-- query: aggregate
SELECT city, copies, COUNT(*) AS orders, SUM(total) AS total
FROM (SELECT order_id, COUNT(*) AS copies, SUM(amount) AS total, MAX(city) AS city FROM orders GROUP BY order_id)
GROUP BY city, copies;
`

// LargeState returns the workload for stsql's memory_limit.
func LargeState(orders int) Workload {
	return fromGenerator(fmt.Sprintf("%d generated orders, and as many payments", orders), orders, largeState)
}
