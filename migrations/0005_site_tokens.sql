-- A token with a site can post that site's reads and sensor values, and do nothing else.
ALTER TABLE tokens ADD COLUMN site TEXT;
