-- Each fridge's last reading.
SELECT * FROM newest ORDER BY key
