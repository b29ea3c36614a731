-- A production file is tested unchanged.
SOURCE 'data/jobs/pipeline.txt';
-- expect error: UNSET_BROKERS

SET connectors = 'off';
SOURCE 'data/jobs/pipeline.txt';
INSERT INTO shops VALUES (1, 'Oslo');
INSERT INTO orders VALUES (1, 10, '2026-01-01 00:00:01'), (1, 5, '2026-01-01 00:00:59');
ADVANCE WATERMARK FOR orders TO '2026-01-01 00:01:00';
SELECT * FROM by_city;
-- expect:
-- Oslo | 15
SHOW CREATE orders;
-- expect contains: WITH (idle_timeout = '1 minute')

-- A stored watermark is like a row: it makes what follows it behind, in every query.
INSERT INTO orders VALUES (1, 1, '2026-01-01 00:00:58');
SELECT amount, _watermark FROM BEHIND(orders);
-- expect:
-- 1 | 2026-01-01 00:01:00

-- Paths in a sourced file start at its folder, and later ones at this file's again.
SELECT COUNT(*) FROM beside UNION ALL SELECT COUNT(*) FROM 'data/jobs/events.jsonl';
-- expect:
-- 4
-- 4

SOURCE 'data/jobs/loop.txt';
-- expect error: does not source itself
SOURCE 'data/jobs/absent.sql';
-- expect error: cannot read the script
ADVANCE WATERMARK FOR shops TO '2026-01-01 00:00:00';
-- expect error: shops has no watermark
ADVANCE WATERMARK FOR orders TO 'noon';
-- expect error: noon
ADVANCE WATERMARK FOR orders TO NULL;
-- expect error: cannot be NULL
ADVANCE CLOCK BY 1 MONTH;
-- expect error: write the time in days
