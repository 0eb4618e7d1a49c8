-- The three stolen cards. In order of arrival, the rule would flag the three honest ones instead.
SELECT key AS card, time, probe, shop, cents FROM suspects ORDER BY time
