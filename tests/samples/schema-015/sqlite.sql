PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE orderonce_migrations (feature TEXT NOT NULL, version INTEGER NOT NULL, applied_at INTEGER NOT NULL, PRIMARY KEY (feature, version)) WITHOUT ROWID;
INSERT INTO orderonce_migrations VALUES('card_keys',1,1799404855169);
INSERT INTO orderonce_migrations VALUES('card_keys',2,1799404855171);
INSERT INTO orderonce_migrations VALUES('catalogue',1,1799404855166);
INSERT INTO orderonce_migrations VALUES('console',1,1799404855175);
INSERT INTO orderonce_migrations VALUES('events',1,1799404855163);
INSERT INTO orderonce_migrations VALUES('fulfilment',1,1799404855173);
INSERT INTO orderonce_migrations VALUES('gateway',1,1799404855174);
INSERT INTO orderonce_migrations VALUES('guard',1,1799404855162);
INSERT INTO orderonce_migrations VALUES('orders',1,1799404855167);
INSERT INTO orderonce_migrations VALUES('orders',2,1799404855168);
INSERT INTO orderonce_migrations VALUES('orders',3,1799404855168);
INSERT INTO orderonce_migrations VALUES('payments',1,1799404855172);
INSERT INTO orderonce_migrations VALUES('risk',1,1799404855164);
INSERT INTO orderonce_migrations VALUES('risk',2,1799404855165);
INSERT INTO orderonce_migrations VALUES('store',1,1799404855162);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO facts VALUES('master_key_proof','3639c0297cf96cf841e2e63201866762');
INSERT INTO facts VALUES('next_card_key','7');
INSERT INTO facts VALUES('shop_id','737ecc58cea0');
CREATE TABLE leases (job TEXT PRIMARY KEY, owner INTEGER NOT NULL, lapses_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE replies (
  scoped_key BLOB NOT NULL PRIMARY KEY,
  content BLOB NOT NULL,
  status INTEGER NOT NULL,
  body TEXT NOT NULL,
  order_no TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  ages_from INTEGER
);
INSERT INTO replies VALUES(X'544e0924033840f7355614f68ae30aef',X'76c55e69339f83cc9f9482d84367a36d',200,'{"sku":"cup","name":"杯子","kind":"goods","price":1000,"stock":25,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}','',1799404855273,1799404855273);
INSERT INTO replies VALUES(X'b3266189f37a0899ad744491145d09c7',X'fad881d23870abaa53326ef82724e725',201,'{"refund_no":"03KWPX5423GD7XKZS13RJFA","amount":300,"status":"pending"}','03KWPX51FXFVCXGHACBSH4T',1799404855321,NULL);
INSERT INTO replies VALUES(X'da06b5b04e9e4a0d1624007f0a7021e5',X'd98c889a8851f45b7ffff7e9864b04fa',201,'{"refund_no":"03KWPX54E245W7Y1E0GQAY5","amount":200,"status":"pending"}','03KWPX51FXFVCXGHACBSH4T',1799404855327,NULL);
INSERT INTO replies VALUES(X'a35f1d88eb4d2193bc72c5d4cdbeb42b',X'd3c497e09346c64105d0189d052ddef3',200,'{"order_no":"03KWPX51NDYEEEY9KTGRX5N","request_no":"key 3","user_id":"cy","status":"accepted","kind":"service","items":[{"sku":"duo","quantity":1,"unit_price":1999}],"amount":1999,"discount":0,"currency":"CNY","provider_id":"pro","game":"lol","created_at":"2027-01-08T10:40:55.282Z","pay_by":"2037-01-15T10:40:55.282Z"}','03KWPX51NDYEEEY9KTGRX5N',1799404855329,1799404855329);
INSERT INTO replies VALUES(X'6d21f29363674c65d1f5c9ca5def5b76',X'963309eff6c901ad50e19096ce362aac',200,'{"order_no":"03KWPX51NDYEEEY9KTGRX5N","request_no":"key 3","user_id":"cy","status":"completed","kind":"service","items":[{"sku":"duo","quantity":1,"unit_price":1999}],"amount":1999,"discount":0,"currency":"CNY","provider_id":"pro","game":"lol","created_at":"2027-01-08T10:40:55.282Z","pay_by":"2037-01-15T10:40:55.282Z","completed_at":"2027-01-08T10:40:55.336Z"}','03KWPX51NDYEEEY9KTGRX5N',1799404855336,1799404855336);
INSERT INTO replies VALUES(X'2be003a993e34058c1cef74b80e82ac3',X'963309eff6c901ad50e19096ce362aac',200,'{"order_no":"03KWPX51T353X7YF2WND9K3","request_no":"key 4","user_id":"di","status":"cancelled","kind":"goods","items":[{"sku":"cup","quantity":3,"unit_price":1000}],"amount":3000,"discount":0,"currency":"CNY","provider_id":null,"game":null,"created_at":"2027-01-08T10:40:55.284Z","pay_by":"2037-01-15T10:40:55.284Z"}','03KWPX51T353X7YF2WND9K3',1799404855339,1799404855339);
CREATE TABLE actions (
  id INTEGER PRIMARY KEY,
  action TEXT NOT NULL,
  actor TEXT NOT NULL,
  address TEXT NOT NULL,
  order_no TEXT NOT NULL,
  result TEXT NOT NULL
);
INSERT INTO actions VALUES(130488842757134317,'PUT /admin/v1/products/card','','127.0.0.1','','{"sku":"card","name":"card","kind":"keys","price":1000,"stock":0,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}');
INSERT INTO actions VALUES(130488842765977730,'POST /admin/v1/products/card/keys','','127.0.0.1','','{"added":6,"duplicates":0,"dry_run":false,"batch_id":"03KWPX5039XS0","first_line":1,"sheet":null,"duplicate_lines":[]}');
INSERT INTO actions VALUES(130488842780229292,'PUT /admin/v1/products/cup','','127.0.0.1','','{"sku":"cup","name":"杯子","kind":"goods","price":1000,"stock":20,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}');
INSERT INTO actions VALUES(130488842786505858,'PUT /admin/v1/products/duo','','127.0.0.1','','{"sku":"duo","name":"duo","kind":"service","price":1999,"stock":null,"low_stock":null,"max_quantity":10,"commission_bps":1500,"game":"lol","on_sale":true}');
INSERT INTO actions VALUES(130488842792811565,'PUT /admin/v1/coupons/TEN','','127.0.0.1','','{"code":"TEN","amount_off":null,"percent_off":10,"max_uses":5,"per_user":1,"min_amount":0,"expires_at":null,"active":true,"uses":0}');
INSERT INTO actions VALUES(130488842799213607,'POST /admin/v1/products/cup/stock','','127.0.0.1','','{"sku":"cup","name":"杯子","kind":"goods","price":1000,"stock":25,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}');
CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  type TEXT NOT NULL,
  data TEXT NOT NULL
);
CREATE TABLE event_journal (
  id INTEGER PRIMARY KEY,
  last_position INTEGER NOT NULL,
  total INTEGER NOT NULL
);
INSERT INTO event_journal VALUES(1,130488843252288721,17);
CREATE TABLE event_pages (
  id INTEGER PRIMARY KEY,
  total INTEGER NOT NULL,
  lowest_event INTEGER NOT NULL,
  lowest_order INTEGER NOT NULL,
  highest_order INTEGER NOT NULL,
  entries TEXT NOT NULL
);
INSERT INTO event_pages VALUES(130488842838006075,7,130488842806695259,130488842806651145,130488842827805267,replace('130488842806695259 03KWPX51AA5AVXJXN1YNE8K order.created {"order_no":"03KWPX51A8T89ZMYXQ3BFC3","user_id":"ann","status":"pending","amount":1800,"currency":"CNY"}\n130488842812590814 03KWPX51FY2PYK0CAZ69R95 order.created {"order_no":"03KWPX51FXFVCXGHACBSH4T","user_id":"bo","status":"pending","amount":1000,"currency":"CNY"}\n130488842818371816 03KWPX51NEG78CZ4JYVRG2B order.created {"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"pending","amount":1999,"currency":"CNY"}\n130488842823259235 03KWPX51T3N33QDRRVR5C4P order.created {"order_no":"03KWPX51T353X7YF2WND9K3","user_id":"di","status":"pending","amount":3000,"currency":"CNY"}\n130488842827823346 03KWPX51YEY7J3YPXWVCRZ9 order.created {"order_no":"03KWPX51YECJKXJ106YZ2HB","user_id":"ed","status":"pending","amount":1000,"currency":"CNY"}\n130488842837590381 03KWPX527S0BD6X10PD8ETJ order.paid {"order_no":"03KWPX51A8T89ZMYXQ3BFC3","user_id":"ann","status":"paid","amount":1800,"currency":"CNY"}\n130488842838006075 03KWPX5285P9VAEDYSVF1GC order.completed {"order_no":"03KWPX51A8T89ZMYXQ3BFC3","user_id":"ann","status":"completed","amount":1800,"currency":"CNY"}\n','\n',char(10)));
INSERT INTO event_pages VALUES(130488842939938584,16,130488842856151114,130488842812571500,130488842827805267,replace('130488842856151114 03KWPX52SFE2AW7G3MFGTVW order.paid {"order_no":"03KWPX51FXFVCXGHACBSH4T","user_id":"bo","status":"paid","amount":1000,"currency":"CNY"}\n130488842869287333 03KWPX5360AD5DTY03RN93J order.paid {"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"paid","amount":1999,"currency":"CNY"}\n130488842898764315 03KWPX5423WGVJMYE413YDZ refund.requested {"order_no":"03KWPX51FXFVCXGHACBSH4T","refund_no":"03KWPX5423GD7XKZS13RJFA","channel":"signed","transaction_id":"tx-03KWPX51FXFVCXGHACBSH4T","amount":300,"currency":"CNY"}\n130488842906797780 03KWPX549S1PMGN9MJ80ZAJ refund.succeeded {"order_no":"03KWPX51FXFVCXGHACBSH4T","refund_no":"03KWPX5423GD7XKZS13RJFA","channel":"signed","transaction_id":"tx-03KWPX51FXFVCXGHACBSH4T","amount":300,"currency":"CNY"}\n130488842911297927 03KWPX54E2CC707WVGCTEMG refund.requested {"order_no":"03KWPX51FXFVCXGHACBSH4T","refund_no":"03KWPX54E245W7Y1E0GQAY5","channel":"signed","transaction_id":"tx-03KWPX51FXFVCXGHACBSH4T","amount":200,"currency":"CNY"}\n130488842915670531 03KWPX54J7TG35BC0348P9Y order.accepted {"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"accepted","amount":1999,"currency":"CNY","provider_id":"pro"}\n130488842928940993 03KWPX54YWSY1RJC3M11BKY order.completed {"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"completed","amount":1999,"currency":"CNY","provider_id":"pro"}\n130488842934509589 03KWPX5546R0NT8KJ7PPWX7 order.cancelled {"order_no":"03KWPX51T353X7YF2WND9K3","user_id":"di","status":"cancelled","amount":3000,"currency":"CNY"}\n130488842939938584 03KWPX559CDRR8CAYWQQ7PT alert.raised {"id":"03KWPX559C85Q","kind":"payment_mismatch","user_id":null,"order_no":"03KWPX51YECJKXJ106YZ2HB","detail":"signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY","created_at":"2027-01-08T10:40:55.341Z"}\n','\n',char(10)));
INSERT INTO event_pages VALUES(130488843252288721,17,130488843252288721,0,0,replace('130488843252288721 03KWPX5EK8K6HETPKSN068J alert.raised {"id":"03KWPX5EK8654","kind":"outcome_unknown","user_id":"91baf9bbdf802ff80a7793b1d640c453","order_no":null,"detail":"request 03KWPX5EFA1X6 (POST /lost) may or may not have taken effect: the backend''s connection broke off","created_at":"2027-01-08T10:40:55.494Z"}\n','\n',char(10)));
CREATE TABLE event_receivers (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  began_after INTEGER NOT NULL,
  done_until INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  seen_at INTEGER NOT NULL,
  last_sent_at INTEGER,
  failing_since INTEGER,
  last_error TEXT NOT NULL
);
INSERT INTO event_receivers VALUES(130488842624460407,'webhook','hook',0,130488842939938584,130488843022317387,1799404855446,NULL,1799404855315,'HTTP 503');
CREATE TABLE event_retries (
  retry_key TEXT PRIMARY KEY,
  receiver_id INTEGER NOT NULL,
  event_id TEXT NOT NULL,
  type TEXT NOT NULL,
  data TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  due_at INTEGER,
  last_error TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX51AA5AVXJXN1YNE8K',130488842624460407,'03KWPX51AA5AVXJXN1YNE8K','order.created','{"order_no":"03KWPX51A8T89ZMYXQ3BFC3","user_id":"ann","status":"pending","amount":1800,"currency":"CNY"}',1,1799404857206,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX51FY2PYK0CAZ69R95',130488842624460407,'03KWPX51FY2PYK0CAZ69R95','order.created','{"order_no":"03KWPX51FXFVCXGHACBSH4T","user_id":"bo","status":"pending","amount":1000,"currency":"CNY"}',1,1799404857128,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX51NEG78CZ4JYVRG2B',130488842624460407,'03KWPX51NEG78CZ4JYVRG2B','order.created','{"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"pending","amount":1999,"currency":"CNY"}',1,1799404857376,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX51T3N33QDRRVR5C4P',130488842624460407,'03KWPX51T3N33QDRRVR5C4P','order.created','{"order_no":"03KWPX51T353X7YF2WND9K3","user_id":"di","status":"pending","amount":3000,"currency":"CNY"}',1,1799404857322,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX51YEY7J3YPXWVCRZ9',130488842624460407,'03KWPX51YEY7J3YPXWVCRZ9','order.created','{"order_no":"03KWPX51YECJKXJ106YZ2HB","user_id":"ed","status":"pending","amount":1000,"currency":"CNY"}',1,1799404857270,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX527S0BD6X10PD8ETJ',130488842624460407,'03KWPX527S0BD6X10PD8ETJ','order.paid','{"order_no":"03KWPX51A8T89ZMYXQ3BFC3","user_id":"ann","status":"paid","amount":1800,"currency":"CNY"}',1,1799404857096,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX5285P9VAEDYSVF1GC',130488842624460407,'03KWPX5285P9VAEDYSVF1GC','order.completed','{"order_no":"03KWPX51A8T89ZMYXQ3BFC3","user_id":"ann","status":"completed","amount":1800,"currency":"CNY"}',1,1799404857172,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX52SFE2AW7G3MFGTVW',130488842624460407,'03KWPX52SFE2AW7G3MFGTVW','order.paid','{"order_no":"03KWPX51FXFVCXGHACBSH4T","user_id":"bo","status":"paid","amount":1000,"currency":"CNY"}',1,1799404856996,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX5360AD5DTY03RN93J',130488842624460407,'03KWPX5360AD5DTY03RN93J','order.paid','{"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"paid","amount":1999,"currency":"CNY"}',1,1799404857258,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX5423WGVJMYE413YDZ',130488842624460407,'03KWPX5423WGVJMYE413YDZ','refund.requested','{"order_no":"03KWPX51FXFVCXGHACBSH4T","refund_no":"03KWPX5423GD7XKZS13RJFA","channel":"signed","transaction_id":"tx-03KWPX51FXFVCXGHACBSH4T","amount":300,"currency":"CNY"}',1,1799404856998,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX549S1PMGN9MJ80ZAJ',130488842624460407,'03KWPX549S1PMGN9MJ80ZAJ','refund.succeeded','{"order_no":"03KWPX51FXFVCXGHACBSH4T","refund_no":"03KWPX5423GD7XKZS13RJFA","channel":"signed","transaction_id":"tx-03KWPX51FXFVCXGHACBSH4T","amount":300,"currency":"CNY"}',1,1799404857230,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX54E2CC707WVGCTEMG',130488842624460407,'03KWPX54E2CC707WVGCTEMG','refund.requested','{"order_no":"03KWPX51FXFVCXGHACBSH4T","refund_no":"03KWPX54E245W7Y1E0GQAY5","channel":"signed","transaction_id":"tx-03KWPX51FXFVCXGHACBSH4T","amount":200,"currency":"CNY"}',1,1799404857146,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX54J7TG35BC0348P9Y',130488842624460407,'03KWPX54J7TG35BC0348P9Y','order.accepted','{"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"accepted","amount":1999,"currency":"CNY","provider_id":"pro"}',1,1799404857228,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX54YWSY1RJC3M11BKY',130488842624460407,'03KWPX54YWSY1RJC3M11BKY','order.completed','{"order_no":"03KWPX51NDYEEEY9KTGRX5N","user_id":"cy","status":"completed","amount":1999,"currency":"CNY","provider_id":"pro"}',1,1799404857274,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX5546R0NT8KJ7PPWX7',130488842624460407,'03KWPX5546R0NT8KJ7PPWX7','order.cancelled','{"order_no":"03KWPX51T353X7YF2WND9K3","user_id":"di","status":"cancelled","amount":3000,"currency":"CNY"}',1,1799404857176,'HTTP 503');
INSERT INTO event_retries VALUES('03KWPX4VWGSKQ03KWPX559CDRR8CAYWQQ7PT',130488842624460407,'03KWPX559CDRR8CAYWQQ7PT','alert.raised','{"id":"03KWPX559C85Q","kind":"payment_mismatch","user_id":null,"order_no":"03KWPX51YECJKXJ106YZ2HB","detail":"signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY","created_at":"2027-01-08T10:40:55.341Z"}',1,1799404857366,'HTTP 503');
CREATE TABLE interceptions (
  id INTEGER PRIMARY KEY,
  user_id TEXT NOT NULL,
  address TEXT NOT NULL,
  request_no TEXT NOT NULL,
  order_no TEXT NOT NULL,
  route TEXT NOT NULL,
  reason TEXT NOT NULL,
  layer TEXT NOT NULL,
  cause TEXT NOT NULL,
  times INTEGER NOT NULL
);
CREATE TABLE alerts (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  user_id TEXT NOT NULL,
  order_no TEXT NOT NULL,
  detail TEXT NOT NULL
);
INSERT INTO alerts VALUES(130488842939932855,'payment_mismatch','','03KWPX51YECJKXJ106YZ2HB','signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY');
INSERT INTO alerts VALUES(130488843252275364,'outcome_unknown','91baf9bbdf802ff80a7793b1d640c453','','request 03KWPX5EFA1X6 (POST /lost) may or may not have taken effect: the backend''s connection broke off');
CREATE TABLE products (
  sku TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  price INTEGER NOT NULL,
  max_quantity INTEGER NOT NULL,
  commission_bps INTEGER NOT NULL,
  game TEXT NOT NULL,
  on_sale INTEGER NOT NULL,
  stock INTEGER,
  supplied INTEGER NOT NULL,
  keys_left INTEGER NOT NULL,
  key_batch INTEGER NOT NULL,
  low_stock INTEGER,
  alerted_at INTEGER,
  supplied_at_alert INTEGER NOT NULL,
  peak_stock INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO products VALUES('card','keys','card',1000,10,0,'',1,3,6,4,130488842765793056,NULL,NULL,0,6);
INSERT INTO products VALUES('cup','goods','杯子',1000,10,0,'',1,24,25,0,0,NULL,NULL,0,25);
INSERT INTO products VALUES('duo','service','duo',1999,10,1500,'lol',1,NULL,0,0,0,NULL,NULL,0,0);
CREATE TABLE coupons (
  code TEXT PRIMARY KEY,
  amount_off INTEGER,
  percent_off INTEGER,
  max_uses INTEGER,
  per_user INTEGER NOT NULL,
  min_amount INTEGER NOT NULL,
  expires_at INTEGER,
  active INTEGER NOT NULL,
  uses INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO coupons VALUES('TEN',NULL,10,5,1,0,NULL,1,1);
CREATE TABLE coupon_uses (
  code_and_buyer TEXT PRIMARY KEY,
  uses INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO coupon_uses VALUES('TEN	ann',1);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  request_key TEXT NOT NULL,
  order_no TEXT NOT NULL,
  content BLOB NOT NULL,
  user_id TEXT NOT NULL,
  previous_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  items TEXT NOT NULL,
  amount INTEGER NOT NULL,
  discount INTEGER NOT NULL,
  currency TEXT NOT NULL,
  coupon TEXT NOT NULL,
  requested_provider TEXT NOT NULL,
  game TEXT NOT NULL,
  commission_bps INTEGER NOT NULL,
  metadata TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  pay_by INTEGER NOT NULL,
  accept_within_ms INTEGER NOT NULL,
  status TEXT NOT NULL,
  provider_id TEXT NOT NULL,
  due_at INTEGER,
  paid_at INTEGER,
  attempts INTEGER NOT NULL,
  payment_key TEXT NOT NULL,
  refunded INTEGER NOT NULL,
  refunding INTEGER NOT NULL,
  former_providers TEXT NOT NULL,
  completed_at INTEGER,
  failure TEXT
, steps TEXT);
INSERT INTO orders VALUES(130488842806651145,'key 1	ann','03KWPX51A8T89ZMYXQ3BFC3',X'4c152f8b35e63e7159aac8d405cc7a3b','ann',0,'keys',replace('card	2	1000\n','\n',char(10)),1800,200,'CNY','TEN','','',0,'{"note":"备注 it''s \\ 😀"}',1799404855276,2115628855276,0,'completed','',NULL,1799404855291,0,'tx-03KWPX51A8T89ZMYXQ3BFC3	signed',0,0,'',1799404855291,NULL,'');
INSERT INTO orders VALUES(130488842812571500,'key 2	bo','03KWPX51FXFVCXGHACBSH4T',X'63cc6cbe3c68e1f2f88bb207f601808a','bo',0,'goods',replace('cup	1	1000\n','\n',char(10)),1000,0,'CNY','','','',0,'',1799404855279,2115628855279,0,'paid','',NULL,1799404855300,0,'tx-03KWPX51FXFVCXGHACBSH4T	signed',300,200,'',NULL,NULL,replace('130488842898764315 refund.requested\n130488842906797780 refund.succeeded\n130488842911297927 refund.requested\n','\n',char(10)));
INSERT INTO orders VALUES(130488842818353614,'key 3	cy','03KWPX51NDYEEEY9KTGRX5N',X'43b782602354d1bc1954d88a5c9ed6ab','cy',0,'service',replace('duo	1	1999\n','\n',char(10)),1999,0,'CNY','','','lol',1500,'',1799404855282,2115628855282,316224000000,'completed','pro',NULL,1799404855307,0,'tx-03KWPX51NDYEEEY9KTGRX5N	signed',0,0,'',1799404855336,NULL,replace('130488842915670531 order.accepted\n','\n',char(10)));
INSERT INTO orders VALUES(130488842823242877,'key 4	di','03KWPX51T353X7YF2WND9K3',X'34904d9d6e1f046890f22c0949706589','di',0,'goods',replace('cup	3	1000\n','\n',char(10)),3000,0,'CNY','','','',0,'',1799404855284,2115628855284,0,'cancelled','',NULL,NULL,0,'',0,0,'',NULL,NULL,replace('130488842934509589 order.cancelled\n','\n',char(10)));
INSERT INTO orders VALUES(130488842827805267,'key 5	ed','03KWPX51YECJKXJ106YZ2HB',X'ba63f20bd4ed04cd4b98e0c09d041381','ed',0,'keys',replace('card	1	1000\n','\n',char(10)),1000,0,'CNY','','','',0,'',1799404855286,2115628855286,0,'pending','',2115628855286,NULL,0,'',0,0,'',NULL,NULL,'');
CREATE TABLE buyers (
  user_id TEXT PRIMARY KEY,
  last_order_id INTEGER NOT NULL,
  open_orders TEXT NOT NULL
, blocked INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO buyers VALUES('ann',130488842806651145,replace('130488842806651145 2009443349053597010 2115628855276\n','\n',char(10)),0);
INSERT INTO buyers VALUES('bo',130488842812571500,replace('130488842812571500 3693774888391559251 2115628855279\n','\n',char(10)),0);
INSERT INTO buyers VALUES('cy',130488842818353614,replace('130488842818353614 8881468286422393496 2115628855282\n','\n',char(10)),0);
INSERT INTO buyers VALUES('di',130488842823242877,replace('130488842823242877 3693774888391559251 2115628855284\n','\n',char(10)),0);
INSERT INTO buyers VALUES('ed',130488842827805267,replace('130488842827805267 2009443349053597010 2115628855286\n','\n',char(10)),0);
CREATE TABLE blocks (user_id TEXT PRIMARY KEY, note TEXT NOT NULL, blocked_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE key_batches (
  id INTEGER PRIMARY KEY,
  sku TEXT NOT NULL,
  first_key INTEGER NOT NULL,
  state TEXT NOT NULL,
  size INTEGER NOT NULL,
  sold INTEGER NOT NULL,
  stored_keys INTEGER NOT NULL,
  lease_until INTEGER NOT NULL
, progress INTEGER NOT NULL DEFAULT 0);
INSERT INTO key_batches VALUES(130488842765793056,'card',1,'on_sale',6,2,6,1799404865260,66);
CREATE TABLE card_keys (id INTEGER PRIMARY KEY, digest BLOB NOT NULL, sealed BLOB NOT NULL);
INSERT INTO card_keys VALUES(1,X'e2002d9da423d22c6c30020d008394de',X'a876e4632f569ace03eba40e8b24b8315f2a82e914a90c187ae09a5102ee264e720438022767ca12192f4bb1e3c0');
INSERT INTO card_keys VALUES(2,X'0a6c30b5ff4bc7bc6809a46cb970f9f5',X'd7a944791cf7ea3027502b4d16bd9e19191332e3f456d31bf8faf7bf08c58a39e12aebecd7af6707bc288b90569f');
INSERT INTO card_keys VALUES(3,X'86b24653161db3aec01286a7b36aeb65',X'aa56c6e66da7431e55df994ce7ba764b1a7a62af7b257037c154e8b2e79a2d217d04207bbe8ab0b42fb654d9d99c');
INSERT INTO card_keys VALUES(4,X'0a933fba6fa61c18be04d64f40b57837',X'ef845bc0f4d4bb0c7bcb797528e8ba7a8b99a3c0f122caa4ba0420e5386165bce7417b8ab76a44c98b0dfa12e14e');
INSERT INTO card_keys VALUES(5,X'613288e6c2bc1f4b8162fdf161644ef2',X'd32593a01b660425c8f49c5f11227721987eb2022eb69383e6ca827cf3ceecb7fbde781bcc5cd45ef42c058db0d3');
INSERT INTO card_keys VALUES(6,X'126544a61ad3a6aeaf3951d718cde81f',X'41bfda7022b9fd722876198e460d18778fb18db0deea1135f0a88feb69f58777422d62b776238dd79c98fb054be9');
CREATE TABLE key_digests (digest BLOB PRIMARY KEY, key_id INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO key_digests VALUES(X'0a6c30b5ff4bc7bc6809a46cb970f9f5',2);
INSERT INTO key_digests VALUES(X'0a933fba6fa61c18be04d64f40b57837',4);
INSERT INTO key_digests VALUES(X'126544a61ad3a6aeaf3951d718cde81f',6);
INSERT INTO key_digests VALUES(X'613288e6c2bc1f4b8162fdf161644ef2',5);
INSERT INTO key_digests VALUES(X'86b24653161db3aec01286a7b36aeb65',3);
INSERT INTO key_digests VALUES(X'e2002d9da423d22c6c30020d008394de',1);
CREATE TABLE deliveries (key_id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL, sku TEXT NOT NULL);
INSERT INTO deliveries VALUES(1,130488842806651145,'card');
INSERT INTO deliveries VALUES(2,130488842806651145,'card');
CREATE TABLE key_replacements (
  dead_key_id INTEGER PRIMARY KEY,
  new_key_id INTEGER NOT NULL,
  sku TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE TABLE payments (
  id INTEGER PRIMARY KEY,
  payment_key TEXT NOT NULL,
  channel TEXT NOT NULL,
  transaction_id TEXT NOT NULL,
  order_no TEXT NOT NULL,
  order_id INTEGER,
  amount INTEGER NOT NULL,
  currency TEXT NOT NULL,
  result TEXT NOT NULL
);
INSERT INTO payments VALUES(130488842837577630,'tx-03KWPX51A8T89ZMYXQ3BFC3	signed','signed','tx-03KWPX51A8T89ZMYXQ3BFC3','03KWPX51A8T89ZMYXQ3BFC3',130488842806651145,1800,'CNY','applied');
INSERT INTO payments VALUES(130488842856133508,'tx-03KWPX51FXFVCXGHACBSH4T	signed','signed','tx-03KWPX51FXFVCXGHACBSH4T','03KWPX51FXFVCXGHACBSH4T',130488842812571500,1000,'CNY','applied');
INSERT INTO payments VALUES(130488842869274284,'tx-03KWPX51NDYEEEY9KTGRX5N	signed','signed','tx-03KWPX51NDYEEEY9KTGRX5N','03KWPX51NDYEEEY9KTGRX5N',130488842818353614,1999,'CNY','applied');
INSERT INTO payments VALUES(130488842939688366,'too-little	signed','signed','too-little','03KWPX51YECJKXJ106YZ2HB',130488842827805267,1,'CNY','mismatch');
CREATE TABLE refunds (
  id INTEGER PRIMARY KEY,
  refund_no TEXT NOT NULL,
  order_id INTEGER NOT NULL,
  payment_key TEXT NOT NULL,
  channel TEXT NOT NULL,
  amount INTEGER NOT NULL,
  surplus INTEGER NOT NULL,
  status TEXT NOT NULL,
  accepted INTEGER NOT NULL,
  due_at INTEGER,
  waiting_since INTEGER,
  retried_at INTEGER,
  sent_at INTEGER,
  refusal TEXT NOT NULL,
  applied_failures TEXT NOT NULL,
  marked_paid INTEGER NOT NULL
);
INSERT INTO refunds VALUES(130488842898751911,'03KWPX5423GD7XKZS13RJFA',130488842812571500,'tx-03KWPX51FXFVCXGHACBSH4T	signed','signed',300,0,'succeeded',1,NULL,NULL,NULL,NULL,'','',0);
INSERT INTO refunds VALUES(130488842911289532,'03KWPX54E245W7Y1E0GQAY5',130488842812571500,'tx-03KWPX51FXFVCXGHACBSH4T	signed','signed',200,0,'pending',0,1799404855327,1799404855327,NULL,NULL,'','',0);
CREATE TABLE attempts (
  attempt_no TEXT PRIMARY KEY,
  order_id INTEGER NOT NULL,
  channel TEXT NOT NULL,
  method TEXT NOT NULL,
  payer TEXT NOT NULL,
  subject TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  state TEXT NOT NULL,
  state_since INTEGER NOT NULL,
  how_to_pay TEXT NOT NULL,
  creator INTEGER NOT NULL,
  creating_until INTEGER NOT NULL,
  due_at INTEGER
) WITHOUT ROWID;
CREATE TABLE cases (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  order_no TEXT NOT NULL,
  amount INTEGER NOT NULL,
  detail TEXT NOT NULL,
  state TEXT NOT NULL,
  action_taken TEXT,
  note TEXT NOT NULL,
  resolved_at INTEGER
);
INSERT INTO cases VALUES(130488842939932091,'payment_mismatch','too-little	signed','03KWPX51YECJKXJ106YZ2HB',1,'signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY','open',NULL,'',NULL);
CREATE TABLE ledger (
  id INTEGER PRIMARY KEY,
  order_id INTEGER NOT NULL,
  ordinal INTEGER NOT NULL,
  order_no TEXT NOT NULL,
  provider_id TEXT NOT NULL,
  net INTEGER NOT NULL,
  commission INTEGER NOT NULL,
  earning INTEGER NOT NULL
);
INSERT INTO ledger VALUES(130488842928945962,130488842818353614,0,'03KWPX51NDYEEEY9KTGRX5N','pro',1999,299,1700);
CREATE TABLE gateway_requests (
  id INTEGER PRIMARY KEY,
  owner INTEGER NOT NULL,
  scoped_key BLOB NOT NULL,
  content BLOB NOT NULL,
  purchase BLOB NOT NULL,
  caller TEXT NOT NULL,
  sent_key TEXT NOT NULL,
  request TEXT NOT NULL,
  if_unanswered TEXT NOT NULL,
  state TEXT NOT NULL,
  lease_until INTEGER NOT NULL,
  settled_at INTEGER,
  status INTEGER NOT NULL,
  note TEXT NOT NULL,
  has_aliases INTEGER NOT NULL,
  answer_size INTEGER NOT NULL,
  answer BLOB NOT NULL
);
INSERT INTO gateway_requests VALUES(130488843237310339,3593755645090940801,X'438f7b857773e0b4ff0b4d8c4598a25d',X'78382a34c274aabc60b14afa6d57f342',X'','91baf9bbdf802ff80a7793b1d640c453','key 0','POST /pay','unknown','answered',1799404865486,1799404855490,201,'',0,84,X'8070933b2b409c8893b140c5c8a2a37ba953fb460c0cbf1b1c795f2510beecbcf28663399863d5da8618f2cd0464bf352f57378b89b69dde8fbf94e1d637d31a14e2176bde9679acc7608de9df9c17e59a221f0d');
INSERT INTO gateway_requests VALUES(130488843248142246,9003936683946845442,X'b8c5acded2a1adac0cf35e45fa49f4f0',X'9e8b1426bf18e0be2ed377efe75eada8',X'','91baf9bbdf802ff80a7793b1d640c453','unanswered','POST /lost','unknown','unknown',1799404865492,NULL,0,'the backend''s connection broke off',0,0,X'');
CREATE TABLE gateway_large_answers (
  request_id INTEGER PRIMARY KEY,
  answer BLOB NOT NULL
);
CREATE TABLE gateway_keys (
  digest BLOB PRIMARY KEY,
  request_id INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO gateway_keys VALUES(X'438f7b857773e0b4ff0b4d8c4598a25d',130488843237310339);
INSERT INTO gateway_keys VALUES(X'b8c5acded2a1adac0cf35e45fa49f4f0',130488843248142246);
CREATE TABLE gateway_aliases (
  digest BLOB PRIMARY KEY,
  request_id INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE gateway_observations (
  digest BLOB PRIMARY KEY,
  route TEXT NOT NULL,
  outcome TEXT NOT NULL,
  first_at INTEGER NOT NULL,
  times INTEGER NOT NULL,
  last_at INTEGER NOT NULL,
  last_caller TEXT NOT NULL,
  last_key TEXT NOT NULL,
  written_by INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE console_sessions (id INTEGER PRIMARY KEY, proof BLOB NOT NULL);
CREATE TABLE figures (id INTEGER PRIMARY KEY, prompt TEXT NOT NULL, late TEXT NOT NULL);
CREATE INDEX replies_by_age ON replies (ages_from);
CREATE INDEX actions_by_order ON actions (order_no);
CREATE INDEX event_retries_by_time ON event_retries (receiver_id, due_at);
CREATE INDEX interceptions_by_buyer ON interceptions (user_id, id);
CREATE INDEX alerts_by_buyer ON alerts (user_id, id);
CREATE INDEX interceptions_by_order ON interceptions (order_no, id);
CREATE INDEX alerts_by_order ON alerts (order_no, id);
CREATE UNIQUE INDEX orders_by_key ON orders (request_key);
CREATE INDEX orders_by_status ON orders (status);
CREATE INDEX orders_by_deadline ON orders (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX key_batches_by_state ON key_batches (state, sku);
CREATE INDEX key_batches_by_product ON key_batches (sku);
CREATE UNIQUE INDEX key_batches_by_key ON key_batches (first_key);
CREATE INDEX deliveries_by_order ON deliveries (order_id);
CREATE UNIQUE INDEX payments_by_key ON payments (payment_key);
CREATE INDEX payments_by_order ON payments (order_id);
CREATE INDEX refunds_by_order ON refunds (order_id);
CREATE INDEX refunds_by_call ON refunds (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX refunds_by_wait ON refunds (waiting_since) WHERE waiting_since IS NOT NULL;
CREATE INDEX attempts_by_call ON attempts (channel, due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX cases_by_subject ON cases (subject, kind);
CREATE INDEX cases_by_state ON cases (state);
CREATE UNIQUE INDEX ledger_by_order ON ledger (order_id, ordinal);
CREATE INDEX ledger_by_provider ON ledger (provider_id, id, earning);
CREATE INDEX gateway_requests_by_state ON gateway_requests (state) WHERE state <> 'answered';
CREATE INDEX gateway_aliases_by_request ON gateway_aliases (request_id);
COMMIT;
