-- The warm fridge, an hour at a time.
SELECT start_time, end_time, readings, lowest, round(mean, 1) AS mean, highest
FROM climate WHERE key = 'fridge-2' ORDER BY start_time
