BEGIN TRANSACTION;
CREATE TABLE events (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, kata TEXT NOT NULL, kind TEXT NOT NULL, details TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.79910098129680490492e+09,'step3','check','{"digest": "2b26f3318a3b10dd6abbe99c745b6cf0d53c3b0ba41c9f06c9978c22b87559af", "status": "fail", "seed": 996992, "mistakes": {"no-scale": "scores are not scaled"}, "stuck_on": "attention", "alone": false}');
INSERT INTO "events" VALUES(2,1.79910098129682397838e+09,'step6','check','{"digest": "4d4586bd330e35daa7517421b457fa9b84f76e2c16ed858b07843d3b4ab4e8ed", "status": "error", "seed": 996992, "mistakes": {}, "stuck_on": "count_parameters", "alone": false}');
INSERT INTO "events" VALUES(3,1.79910098136150860791e+09,'step6','hint','{"topic": "count_parameters", "level": 1}');
INSERT INTO "events" VALUES(4,1799100981.43546,'step6','solution','{}');
CREATE INDEX events_by_kind ON events (kind, kata);
COMMIT;
PRAGMA user_version = 1;
