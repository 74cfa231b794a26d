PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE orderonce_migrations (feature TEXT NOT NULL, version INTEGER NOT NULL, applied_at INTEGER NOT NULL, PRIMARY KEY (feature, version)) WITHOUT ROWID;
INSERT INTO orderonce_migrations VALUES('card_keys',1,1798913086414);
INSERT INTO orderonce_migrations VALUES('catalogue',1,1798913086404);
INSERT INTO orderonce_migrations VALUES('events',1,1798913086392);
INSERT INTO orderonce_migrations VALUES('fulfilment',1,1798913086424);
INSERT INTO orderonce_migrations VALUES('gateway',1,1798913086426);
INSERT INTO orderonce_migrations VALUES('guard',1,1798913086384);
INSERT INTO orderonce_migrations VALUES('orders',1,1798913086413);
INSERT INTO orderonce_migrations VALUES('payments',1,1798913086420);
INSERT INTO orderonce_migrations VALUES('risk',1,1798913086400);
INSERT INTO orderonce_migrations VALUES('store',1,1798913086376);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO facts VALUES('master_key_proof','3639c0297cf96cf841e2e63201866762');
INSERT INTO facts VALUES('next_card_key','7');
INSERT INTO facts VALUES('shop_id','7eb6e5829af6');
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
INSERT INTO replies VALUES(X'544e0924033840f7355614f68ae30aef',X'76c55e69339f83cc9f9482d84367a36d',200,'{"sku":"cup","name":"杯子","kind":"goods","price":1000,"stock":25,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}','',1798913086646,1798913086646);
INSERT INTO replies VALUES(X'4816abdb748cea7bdb267404d6eb2602',X'fad881d23870abaa53326ef82724e725',201,'{"refund_no":"03K02XF1W2DJJZHW476P1DY","amount":300,"status":"pending"}','03K02XEWNYPG9YKTGQBQ332',1798913086773,NULL);
INSERT INTO replies VALUES(X'2d1bcbb60571519faecc5ab8e33cce4a',X'd98c889a8851f45b7ffff7e9864b04fa',201,'{"refund_no":"03K02XF2FXWX1C1NQVCGV0G","amount":200,"status":"pending"}','03K02XEWNYPG9YKTGQBQ332',1798913086783,NULL);
INSERT INTO replies VALUES(X'3d8110703cef043ec46942178c5c8169',X'd3c497e09346c64105d0189d052ddef3',200,'{"order_no":"03K02XEX9XKFQPMBZX587G2","request_no":"key 3","user_id":"cy","status":"accepted","kind":"service","items":[{"sku":"duo","quantity":1,"unit_price":1999}],"amount":1999,"discount":0,"currency":"CNY","provider_id":"pro","game":"lol","created_at":"2027-01-02T18:04:46.698Z","pay_by":"2037-01-09T18:04:46.698Z"}','03K02XEX9XKFQPMBZX587G2',1798913086789,1798913086789);
INSERT INTO replies VALUES(X'b9dbeaf6458961b8c3fdf6de8a4df2fc',X'963309eff6c901ad50e19096ce362aac',200,'{"order_no":"03K02XEX9XKFQPMBZX587G2","request_no":"key 3","user_id":"cy","status":"completed","kind":"service","items":[{"sku":"duo","quantity":1,"unit_price":1999}],"amount":1999,"discount":0,"currency":"CNY","provider_id":"pro","game":"lol","created_at":"2027-01-02T18:04:46.698Z","pay_by":"2037-01-09T18:04:46.698Z","completed_at":"2027-01-02T18:04:46.801Z"}','03K02XEX9XKFQPMBZX587G2',1798913086801,1798913086801);
INSERT INTO replies VALUES(X'0b224ba22f9548747aee9c0ed104c3de',X'963309eff6c901ad50e19096ce362aac',200,'{"order_no":"03K02XEY51JN1BRMJXWR1VM","request_no":"key 4","user_id":"di","status":"cancelled","kind":"goods","items":[{"sku":"cup","quantity":3,"unit_price":1000}],"amount":3000,"discount":0,"currency":"CNY","provider_id":null,"game":null,"created_at":"2027-01-02T18:04:46.712Z","pay_by":"2037-01-09T18:04:46.712Z"}','03K02XEY51JN1BRMJXWR1VM',1798913086806,1798913086806);
CREATE TABLE actions (
  id INTEGER PRIMARY KEY,
  action TEXT NOT NULL,
  actor TEXT NOT NULL,
  address TEXT NOT NULL,
  order_no TEXT NOT NULL,
  result TEXT NOT NULL
);
INSERT INTO actions VALUES(129481700464011381,'PUT /admin/v1/products/card','','127.0.0.1','','{"sku":"card","name":"card","kind":"keys","price":1000,"stock":0,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}');
INSERT INTO actions VALUES(129481700488969932,'POST /admin/v1/products/card/keys','','127.0.0.1','','{"added":6,"duplicates":0,"dry_run":false,"batch_id":"03K02XEN8W1TG","first_line":1,"duplicate_lines":[]}');
INSERT INTO actions VALUES(129481700578086087,'PUT /admin/v1/products/cup','','127.0.0.1','','{"sku":"cup","name":"杯子","kind":"goods","price":1000,"stock":20,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}');
INSERT INTO actions VALUES(129481700598203587,'PUT /admin/v1/products/duo','','127.0.0.1','','{"sku":"duo","name":"duo","kind":"service","price":1999,"stock":null,"low_stock":null,"max_quantity":10,"commission_bps":1500,"game":"lol","on_sale":true}');
INSERT INTO actions VALUES(129481700630928406,'PUT /admin/v1/coupons/TEN','','127.0.0.1','','{"code":"TEN","amount_off":null,"percent_off":10,"max_uses":5,"per_user":1,"min_amount":0,"expires_at":null,"active":true,"uses":0}');
INSERT INTO actions VALUES(129481700651619698,'POST /admin/v1/products/cup/stock','','127.0.0.1','','{"sku":"cup","name":"杯子","kind":"goods","price":1000,"stock":25,"low_stock":null,"max_quantity":10,"commission_bps":0,"game":null,"on_sale":true}');
CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  type TEXT NOT NULL,
  data TEXT NOT NULL
);
INSERT INTO events VALUES(129481701533457830,'alert.raised','{"id":"03K02XFMD10TQ","kind":"outcome_unknown","user_id":"91baf9bbdf802ff80a7793b1d640c453","order_no":null,"detail":"request 03K02XFKYDHMZ (POST /lost) may or may not have taken effect: the backend''s connection broke off","created_at":"2027-01-02T18:04:47.076Z"}');
CREATE TABLE event_journal (
  id INTEGER PRIMARY KEY,
  last_position INTEGER NOT NULL,
  total INTEGER NOT NULL
);
INSERT INTO event_journal VALUES(1,129481700985761013,16);
CREATE TABLE event_pages (
  id INTEGER PRIMARY KEY,
  total INTEGER NOT NULL,
  lowest_event INTEGER NOT NULL,
  lowest_order INTEGER NOT NULL,
  highest_order INTEGER NOT NULL,
  entries TEXT NOT NULL
);
INSERT INTO event_pages VALUES(129481700672415665,1,129481700672415665,129481700672358748,129481700672358748,replace('129481700672415665 03K02XETQW9XH8FD0EGC2Q8 order.created {"order_no":"03K02XETQTJAWZP51VTE02D","user_id":"ann","status":"pending","amount":1800,"currency":"CNY"}\n','\n',char(10)));
INSERT INTO event_pages VALUES(129481700786895604,4,129481700737520091,129481700737505801,129481700786883233,replace('129481700737520091 03K02XEWNZ4EVDYNK1FVJKW order.created {"order_no":"03K02XEWNYPG9YKTGQBQ332","user_id":"bo","status":"pending","amount":1000,"currency":"CNY"}\n129481700758449718 03K02XEX9XVHP7KSC7253HN order.created {"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"pending","amount":1999,"currency":"CNY"}\n129481700786895604 03K02XEY51YQM4CTF2JHT0H order.created {"order_no":"03K02XEY51JN1BRMJXWR1VM","user_id":"di","status":"pending","amount":3000,"currency":"CNY"}\n','\n',char(10)));
INSERT INTO event_pages VALUES(129481700944397808,13,129481700836461094,129481700672358748,129481700836448930,replace('129481700836461094 03K02XEZMAJH64EPM3157FM order.created {"order_no":"03K02XEZMA6N2YCSRJST06A","user_id":"ed","status":"pending","amount":1000,"currency":"CNY"}\n129481700873302746 03K02XF0QEWPTQHRRHG7VKT order.paid {"order_no":"03K02XETQTJAWZP51VTE02D","user_id":"ann","status":"paid","amount":1800,"currency":"CNY"}\n129481700873619677 03K02XF0QRJ6X6BDCW4C59K order.completed {"order_no":"03K02XETQTJAWZP51VTE02D","user_id":"ann","status":"completed","amount":1800,"currency":"CNY"}\n129481700896688746 03K02XF1DRJKA8XVT0PYPHB order.paid {"order_no":"03K02XEWNYPG9YKTGQBQ332","user_id":"bo","status":"paid","amount":1000,"currency":"CNY"}\n129481700900038134 03K02XF1GYSFPHSEV6ZJBP9 order.paid {"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"paid","amount":1999,"currency":"CNY"}\n129481700911695673 03K02XF1W2HSSJA5GEVR90Y refund.requested {"order_no":"03K02XEWNYPG9YKTGQBQ332","refund_no":"03K02XF1W2DJJZHW476P1DY","channel":"signed","transaction_id":"tx-03K02XEWNYPG9YKTGQBQ332","amount":300,"currency":"CNY"}\n129481700922376205 03K02XF268G0DXJE7TZ908N refund.succeeded {"order_no":"03K02XEWNYPG9YKTGQBQ332","refund_no":"03K02XF1W2DJJZHW476P1DY","channel":"signed","transaction_id":"tx-03K02XEWNYPG9YKTGQBQ332","amount":300,"currency":"CNY"}\n129481700932519007 03K02XF2FY12ZMP23K13KYA refund.requested {"order_no":"03K02XEWNYPG9YKTGQBQ332","refund_no":"03K02XF2FXWX1C1NQVCGV0G","channel":"signed","transaction_id":"tx-03K02XEWNYPG9YKTGQBQ332","amount":200,"currency":"CNY"}\n129481700944397808 03K02XF2V8HFGJVDXYVJ92Z order.accepted {"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"accepted","amount":1999,"currency":"CNY","provider_id":"pro"}\n','\n',char(10)));
INSERT INTO event_pages VALUES(129481700985761013,16,129481700969407398,129481700758441463,129481700836448930,replace('129481700969407398 03K02XF3K3RX6RPSD25GF12 order.completed {"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"completed","amount":1999,"currency":"CNY","provider_id":"pro"}\n129481700978878019 03K02XF3W4SJ3A1SW0DMZC6 order.cancelled {"order_no":"03K02XEY51JN1BRMJXWR1VM","user_id":"di","status":"cancelled","amount":3000,"currency":"CNY"}\n129481700985761013 03K02XF42PV7NVKY081KHSQ alert.raised {"id":"03K02XF42PMYB","kind":"payment_mismatch","user_id":null,"order_no":"03K02XEZMA6N2YCSRJST06A","detail":"signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY","created_at":"2027-01-02T18:04:46.809Z"}\n','\n',char(10)));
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
INSERT INTO event_receivers VALUES(129481700271572637,'webhook','hook',0,129481700985761013,129481701606052130,1798913087112,NULL,1798913086724,'HTTP 503');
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
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XETQW9XH8FD0EGC2Q8',129481700271572637,'03K02XETQW9XH8FD0EGC2Q8','order.created','{"order_no":"03K02XETQTJAWZP51VTE02D","user_id":"ann","status":"pending","amount":1800,"currency":"CNY"}',1,1798913088490,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XEWNZ4EVDYNK1FVJKW',129481700271572637,'03K02XEWNZ4EVDYNK1FVJKW','order.created','{"order_no":"03K02XEWNYPG9YKTGQBQ332","user_id":"bo","status":"pending","amount":1000,"currency":"CNY"}',1,1798913088756,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XEX9XVHP7KSC7253HN',129481700271572637,'03K02XEX9XVHP7KSC7253HN','order.created','{"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"pending","amount":1999,"currency":"CNY"}',1,1798913088570,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XEY51YQM4CTF2JHT0H',129481700271572637,'03K02XEY51YQM4CTF2JHT0H','order.created','{"order_no":"03K02XEY51JN1BRMJXWR1VM","user_id":"di","status":"pending","amount":3000,"currency":"CNY"}',1,1798913088790,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XEZMAJH64EPM3157FM',129481700271572637,'03K02XEZMAJH64EPM3157FM','order.created','{"order_no":"03K02XEZMA6N2YCSRJST06A","user_id":"ed","status":"pending","amount":1000,"currency":"CNY"}',1,1798913088856,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF0QEWPTQHRRHG7VKT',129481700271572637,'03K02XF0QEWPTQHRRHG7VKT','order.paid','{"order_no":"03K02XETQTJAWZP51VTE02D","user_id":"ann","status":"paid","amount":1800,"currency":"CNY"}',1,1798913088580,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF0QRJ6X6BDCW4C59K',129481700271572637,'03K02XF0QRJ6X6BDCW4C59K','order.completed','{"order_no":"03K02XETQTJAWZP51VTE02D","user_id":"ann","status":"completed","amount":1800,"currency":"CNY"}',1,1798913088794,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF1DRJKA8XVT0PYPHB',129481700271572637,'03K02XF1DRJKA8XVT0PYPHB','order.paid','{"order_no":"03K02XEWNYPG9YKTGQBQ332","user_id":"bo","status":"paid","amount":1000,"currency":"CNY"}',1,1798913088524,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF1GYSFPHSEV6ZJBP9',129481700271572637,'03K02XF1GYSFPHSEV6ZJBP9','order.paid','{"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"paid","amount":1999,"currency":"CNY"}',1,1798913088734,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF1W2HSSJA5GEVR90Y',129481700271572637,'03K02XF1W2HSSJA5GEVR90Y','refund.requested','{"order_no":"03K02XEWNYPG9YKTGQBQ332","refund_no":"03K02XF1W2DJJZHW476P1DY","channel":"signed","transaction_id":"tx-03K02XEWNYPG9YKTGQBQ332","amount":300,"currency":"CNY"}',1,1798913088552,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF268G0DXJE7TZ908N',129481700271572637,'03K02XF268G0DXJE7TZ908N','refund.succeeded','{"order_no":"03K02XEWNYPG9YKTGQBQ332","refund_no":"03K02XF1W2DJJZHW476P1DY","channel":"signed","transaction_id":"tx-03K02XEWNYPG9YKTGQBQ332","amount":300,"currency":"CNY"}',1,1798913088758,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF2FY12ZMP23K13KYA',129481700271572637,'03K02XF2FY12ZMP23K13KYA','refund.requested','{"order_no":"03K02XEWNYPG9YKTGQBQ332","refund_no":"03K02XF2FXWX1C1NQVCGV0G","channel":"signed","transaction_id":"tx-03K02XEWNYPG9YKTGQBQ332","amount":200,"currency":"CNY"}',1,1798913088866,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF2V8HFGJVDXYVJ92Z',129481700271572637,'03K02XF2V8HFGJVDXYVJ92Z','order.accepted','{"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"accepted","amount":1999,"currency":"CNY","provider_id":"pro"}',1,1798913088676,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF3K3RX6RPSD25GF12',129481700271572637,'03K02XF3K3RX6RPSD25GF12','order.completed','{"order_no":"03K02XEX9XKFQPMBZX587G2","user_id":"cy","status":"completed","amount":1999,"currency":"CNY","provider_id":"pro"}',1,1798913089010,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF3W4SJ3A1SW0DMZC6',129481700271572637,'03K02XF3W4SJ3A1SW0DMZC6','order.cancelled','{"order_no":"03K02XEY51JN1BRMJXWR1VM","user_id":"di","status":"cancelled","amount":3000,"currency":"CNY"}',1,1798913089038,'HTTP 503');
INSERT INTO event_retries VALUES('03K02XEESKHMX03K02XF42PV7NVKY081KHSQ',129481700271572637,'03K02XF42PV7NVKY081KHSQ','alert.raised','{"id":"03K02XF42PMYB","kind":"payment_mismatch","user_id":null,"order_no":"03K02XEZMA6N2YCSRJST06A","detail":"signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY","created_at":"2027-01-02T18:04:46.809Z"}',1,1798913088878,'HTTP 503');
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
INSERT INTO alerts VALUES(129481700985754571,'payment_mismatch','','03K02XEZMA6N2YCSRJST06A','signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY');
INSERT INTO alerts VALUES(129481701533451095,'outcome_unknown','91baf9bbdf802ff80a7793b1d640c453','','request 03K02XFKYDHMZ (POST /lost) may or may not have taken effect: the backend''s connection broke off');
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
INSERT INTO products VALUES('card','keys','card',1000,10,0,'',1,3,6,4,129481700488906576,NULL,NULL,0,6);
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
);
INSERT INTO orders VALUES(129481700672358748,'key 1	ann','03K02XETQTJAWZP51VTE02D',X'4c152f8b35e63e7159aac8d405cc7a3b','ann',0,'keys',replace('card	2	1000\n','\n',char(10)),1800,200,'CNY','TEN','','',0,'{"note":"备注 it''s \\ 😀"}',1798913086656,2115137086656,0,'completed','',NULL,1798913086754,0,'tx-03K02XETQTJAWZP51VTE02D	signed',0,0,'',1798913086754,NULL);
INSERT INTO orders VALUES(129481700737505801,'key 2	bo','03K02XEWNYPG9YKTGQBQ332',X'63cc6cbe3c68e1f2f88bb207f601808a','bo',0,'goods',replace('cup	1	1000\n','\n',char(10)),1000,0,'CNY','','','',0,'',1798913086688,2115137086688,0,'paid','',NULL,1798913086765,0,'tx-03K02XEWNYPG9YKTGQBQ332	signed',300,200,'',NULL,NULL);
INSERT INTO orders VALUES(129481700758441463,'key 3	cy','03K02XEX9XKFQPMBZX587G2',X'43b782602354d1bc1954d88a5c9ed6ab','cy',0,'service',replace('duo	1	1999\n','\n',char(10)),1999,0,'CNY','','','lol',1500,'',1798913086698,2115137086698,316224000000,'completed','pro',NULL,1798913086767,0,'tx-03K02XEX9XKFQPMBZX587G2	signed',0,0,'',1798913086801,NULL);
INSERT INTO orders VALUES(129481700786883233,'key 4	di','03K02XEY51JN1BRMJXWR1VM',X'34904d9d6e1f046890f22c0949706589','di',0,'goods',replace('cup	3	1000\n','\n',char(10)),3000,0,'CNY','','','',0,'',1798913086712,2115137086712,0,'cancelled','',NULL,NULL,0,'',0,0,'',NULL,NULL);
INSERT INTO orders VALUES(129481700836448930,'key 5	ed','03K02XEZMA6N2YCSRJST06A',X'ba63f20bd4ed04cd4b98e0c09d041381','ed',0,'keys',replace('card	1	1000\n','\n',char(10)),1000,0,'CNY','','','',0,'',1798913086736,2115137086736,0,'pending','',2115137086736,NULL,0,'',0,0,'',NULL,NULL);
CREATE TABLE buyers (
  user_id TEXT PRIMARY KEY,
  last_order_id INTEGER NOT NULL,
  open_orders TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO buyers VALUES('ann',129481700672358748,replace('129481700672358748 2009443349053597010 2115137086656\n','\n',char(10)));
INSERT INTO buyers VALUES('bo',129481700737505801,replace('129481700737505801 3693774888391559251 2115137086688\n','\n',char(10)));
INSERT INTO buyers VALUES('cy',129481700758441463,replace('129481700758441463 8881468286422393496 2115137086698\n','\n',char(10)));
INSERT INTO buyers VALUES('di',129481700786883233,replace('129481700786883233 3693774888391559251 2115137086712\n','\n',char(10)));
INSERT INTO buyers VALUES('ed',129481700836448930,replace('129481700836448930 2009443349053597010 2115137086736\n','\n',char(10)));
CREATE TABLE key_batches (
  id INTEGER PRIMARY KEY,
  sku TEXT NOT NULL,
  first_key INTEGER NOT NULL,
  state TEXT NOT NULL,
  size INTEGER NOT NULL,
  sold INTEGER NOT NULL,
  stored_keys INTEGER NOT NULL,
  lease_until INTEGER NOT NULL
);
INSERT INTO key_batches VALUES(129481700488906576,'card',1,'on_sale',6,2,6,1798913096600);
CREATE TABLE card_keys (id INTEGER PRIMARY KEY, digest BLOB NOT NULL, sealed BLOB NOT NULL);
INSERT INTO card_keys VALUES(1,X'e2002d9da423d22c6c30020d008394de',X'0084a46278945e813a30c53c703a98b569d1f7e685500eac443fe7a62bc18e36e6e2e6ec4da3f1452b186564afa3');
INSERT INTO card_keys VALUES(2,X'0a6c30b5ff4bc7bc6809a46cb970f9f5',X'9b9f4e3b6a1c9da61cb818519568498e4934f01c2abbc516ac66a9ba3cc8e650b1b389465718b6e84a54cfc39ae7');
INSERT INTO card_keys VALUES(3,X'86b24653161db3aec01286a7b36aeb65',X'7d9acda414b21bb8f5be9629fb6f7949e71cacf4ba104a894c8fe7129f785e0f709ae3585bcd234dd69f4e1278eb');
INSERT INTO card_keys VALUES(4,X'0a933fba6fa61c18be04d64f40b57837',X'e245d3ce9d09e300867f83a2a8a3ee93a1494eebded782f1df5c25b1e94039a3839905c06727160120025e15ea1b');
INSERT INTO card_keys VALUES(5,X'613288e6c2bc1f4b8162fdf161644ef2',X'2b03f0c8f9d354619415052a1e210fe71864320aa036400b4b14a53e9c7f72148fa0ea2478a18e033190a18f523f');
INSERT INTO card_keys VALUES(6,X'126544a61ad3a6aeaf3951d718cde81f',X'8139ab2cf9de48582f941308b2b76f8ef0d65087a929f5bb6f3a6ad7e7d53dd9eb96a988c82c6212798a7f68f852');
CREATE TABLE key_digests (digest BLOB PRIMARY KEY, key_id INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO key_digests VALUES(X'0a6c30b5ff4bc7bc6809a46cb970f9f5',2);
INSERT INTO key_digests VALUES(X'0a933fba6fa61c18be04d64f40b57837',4);
INSERT INTO key_digests VALUES(X'126544a61ad3a6aeaf3951d718cde81f',6);
INSERT INTO key_digests VALUES(X'613288e6c2bc1f4b8162fdf161644ef2',5);
INSERT INTO key_digests VALUES(X'86b24653161db3aec01286a7b36aeb65',3);
INSERT INTO key_digests VALUES(X'e2002d9da423d22c6c30020d008394de',1);
CREATE TABLE deliveries (key_id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL, sku TEXT NOT NULL);
INSERT INTO deliveries VALUES(1,129481700672358748,'card');
INSERT INTO deliveries VALUES(2,129481700672358748,'card');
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
INSERT INTO payments VALUES(129481700873295637,'tx-03K02XETQTJAWZP51VTE02D	signed','signed','tx-03K02XETQTJAWZP51VTE02D','03K02XETQTJAWZP51VTE02D',129481700672358748,1800,'CNY','applied');
INSERT INTO payments VALUES(129481700896682953,'tx-03K02XEWNYPG9YKTGQBQ332	signed','signed','tx-03K02XEWNYPG9YKTGQBQ332','03K02XEWNYPG9YKTGQBQ332',129481700737505801,1000,'CNY','applied');
INSERT INTO payments VALUES(129481700900031204,'tx-03K02XEX9XKFQPMBZX587G2	signed','signed','tx-03K02XEX9XKFQPMBZX587G2','03K02XEX9XKFQPMBZX587G2',129481700758441463,1999,'CNY','applied');
INSERT INTO payments VALUES(129481700985557791,'too-little	signed','signed','too-little','03K02XEZMA6N2YCSRJST06A',129481700836448930,1,'CNY','mismatch');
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
INSERT INTO refunds VALUES(129481700911691346,'03K02XF1W2DJJZHW476P1DY',129481700737505801,'tx-03K02XEWNYPG9YKTGQBQ332	signed','signed',300,0,'succeeded',1,NULL,NULL,NULL,NULL,'','',0);
INSERT INTO refunds VALUES(129481700932514721,'03K02XF2FXWX1C1NQVCGV0G',129481700737505801,'tx-03K02XEWNYPG9YKTGQBQ332	signed','signed',200,0,'pending',0,1798913086783,1798913086783,NULL,NULL,'','',0);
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
INSERT INTO cases VALUES(129481700985752045,'payment_mismatch','too-little	signed','03K02XEZMA6N2YCSRJST06A',1,'signed reported 1 CNY in transaction too-little, but the order is for 1000 CNY','open',NULL,'',NULL);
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
INSERT INTO ledger VALUES(129481700969411154,129481700758441463,0,'03K02XEX9XKFQPMBZX587G2','pro',1999,299,1700);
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
INSERT INTO gateway_requests VALUES(129481701475410839,6969356550794311648,X'438f7b857773e0b4ff0b4d8c4598a25d',X'78382a34c274aabc60b14afa6d57f342',X'','91baf9bbdf802ff80a7793b1d640c453','key 0','POST /pay','unknown','answered',1798913097048,1798913087061,201,'',0,84,X'916397631d39902628c329a8e0f62218729758be0f13617875626357e3f551e9baf01803be1d245c27b8ad13bd8112d2fe591dc7f059c08ef4dee8fd80e807f9bc380beb0c8c8adc78348980c0b6c99ffb71ba26');
INSERT INTO gateway_requests VALUES(129481701518132895,3197035530776317359,X'b8c5acded2a1adac0cf35e45fa49f4f0',X'9e8b1426bf18e0be2ed377efe75eada8',X'','91baf9bbdf802ff80a7793b1d640c453','unanswered','POST /lost','unknown','unknown',1798913097069,NULL,0,'the backend''s connection broke off',0,0,X'');
CREATE TABLE gateway_large_answers (
  request_id INTEGER PRIMARY KEY,
  answer BLOB NOT NULL
);
CREATE TABLE gateway_keys (
  digest BLOB PRIMARY KEY,
  request_id INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO gateway_keys VALUES(X'438f7b857773e0b4ff0b4d8c4598a25d',129481701475410839);
INSERT INTO gateway_keys VALUES(X'b8c5acded2a1adac0cf35e45fa49f4f0',129481701518132895);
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
CREATE INDEX replies_by_age ON replies (ages_from);
CREATE INDEX actions_by_order ON actions (order_no);
CREATE INDEX event_retries_by_time ON event_retries (receiver_id, due_at);
CREATE INDEX interceptions_by_buyer ON interceptions (user_id, id);
CREATE INDEX alerts_by_buyer ON alerts (user_id, id);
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
