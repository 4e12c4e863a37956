-- The schema of a map in format 2. docs/architecture.md explains its content.
--
-- Hashes are 64-bit XXH3, stored as signed integers. Times are milliseconds since 1970, UTC. A "list" is a
-- blob of strings, each preceded by its length as a base-128 varint.

PRAGMA application_id = 1952738672; -- "tdmp"
PRAGMA user_version = 2;

-- The path of a dependency: "out/NAME" in the test project's output directory, or "repo/NAME". Outside the
-- repository, "parent/NAME", "home/NAME", "temp/NAME" or "absolute/NAME". Empty for a variable.
CREATE TABLE path (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- A dependency, shared by all traces that have it. include/td/model/dependency.hpp lists the kinds.
CREATE TABLE dependency (
  id INTEGER PRIMARY KEY,
  kind INTEGER NOT NULL,
  path_id INTEGER NOT NULL REFERENCES path,
  key INTEGER NOT NULL,
  name TEXT NOT NULL,
  detail BLOB NOT NULL,
  checksum INTEGER NOT NULL
);

-- One run of a test class, or of one of its methods, in a new process. A trace with an empty class records
-- the project's test discovery.
CREATE TABLE trace (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,            -- Relative to the repository root.
  framework TEXT NOT NULL,
  configuration BLOB NOT NULL,      -- A list of alternating names and values.
  class TEXT NOT NULL,
  method TEXT NOT NULL,             -- Empty if the trace covers all methods of the class.
  -- 0 passed, 1 failed, 2 crashed, 3 hung, 4 skipped, 5 untraceable, 6 flaky.
  outcome INTEGER NOT NULL,
  untraceable_reason TEXT NOT NULL,
  is_order_dependent INTEGER NOT NULL,
  batch_size INTEGER NOT NULL,      -- The number of classes in the process.
  test_count INTEGER NOT NULL,
  duration_microseconds INTEGER NOT NULL,
  recorded INTEGER NOT NULL,
  confirmed INTEGER NOT NULL,       -- The time when a recording last found the trace valid.
  head TEXT NOT NULL,               -- The commit of that recording, or empty if it is unknown.
  manifest BLOB NOT NULL,           -- The name of its working tree's manifest in metadata, or empty if it is unknown.
  discovered_classes BLOB NOT NULL, -- A list of lists: name, test count, selectors, methods.
  checksum INTEGER NOT NULL,        -- Covers the other columns except id and dependency_ids, and the dependencies' content.
  dependency_ids BLOB NOT NULL,     -- Ascending ids, as base-128 varints of their differences.
  setup_microseconds INTEGER NOT NULL,  -- The time in the user's code outside any test, as in fixtures.
  warmup_microseconds INTEGER NOT NULL, -- The estimated part of the duration that a process pays only once.
  concurrency INTEGER NOT NULL,     -- The number of classes that `dotnet test` runs at once in its project. 1 if it runs alone.
  is_from_budgeted_run INTEGER NOT NULL -- `td test --budget --record` stored it.
);

-- Data that only saves time or explains a selection: project evaluations, the hashes and source files of all methods, and manifests.
--
-- "manifest HASH" lists the files of a working tree that git does not ignore, sorted by path. An entry consists of:
--   the number of leading bytes that the path shares with the previous one, as one byte;
--   the length of the rest of the path as a varint, and that rest;
--   one byte: 0 as in the index, 1 absent from a sparse checkout, 2 untracked or modified;
--   for 0 and 1, the hash of the git mode and object id, as 8 bytes with the least significant first.
CREATE TABLE metadata (
  name TEXT PRIMARY KEY,
  value BLOB NOT NULL,
  written INTEGER NOT NULL,
  checksum INTEGER NOT NULL
);

-- The sum of the traces' checksums, which detects a missing trace.
CREATE TABLE map_checksum (sum INTEGER NOT NULL);
INSERT INTO map_checksum VALUES (0);
