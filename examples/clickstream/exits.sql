-- Where visits end. Clicks arrive out of order, yet only those that end on /paid have spent anything.
SELECT exit_page, count(*) AS visits, round(avg(clicks), 1) AS clicks, sum(spent) AS cents
FROM visits GROUP BY exit_page ORDER BY visits DESC
