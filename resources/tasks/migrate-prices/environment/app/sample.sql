INSERT INTO products VALUES (1, 'kettle', 19.99), (4, 'mug', 4.35), (7, 'teapot', NULL);
