-- One alert for the warm fridge, and one for the silent one.
SELECT key, time, kind, since, round(value, 1) AS celsius FROM trouble ORDER BY time
