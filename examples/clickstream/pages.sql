-- The same events under another key.
SELECT key AS page, views, visitors FROM pages ORDER BY views DESC
