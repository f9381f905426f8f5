-- The files that the figures come from.
-- store: whole
select source, feed, file, content_hash, row_count from bronze.loads where counts;
