-- One alert for each outage, however long it lasts, and none for stray errors.
SELECT key AS service, time, since, value AS errors FROM bursts ORDER BY time
