import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { factsFrom } from '../../src/doctor/claims.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const page = read('api-overview.md');

/** The titles in a test file, and the keys of the tables that it makes tests from. */
function namesIn(source: string): string[] {
  const titles = source.matchAll(/\b(?:test|describe)\(\s*(['"`])(.+?)\1,/g);
  const cases = source.matchAll(/^\s*(')(.+?)':/gm);
  return [...titles, ...cases].map(([, , name]) => name!);
}

test('every test that api-overview.md cites exists', () => {
  const citations = [...page.matchAll(/\[([^\]]+)\]\((test\/[^)]+)\)/g)];
  assert.ok(citations.length > 0);
  const missing = citations
    .filter(
      ([, words, file]) => !namesIn(read(file!)).some((name) => name.includes(words!.replaceAll('\\', ''))),
    )
    .map(([citation]) => citation);
  assert.deepEqual(missing, []);
});

test("api-overview.md cites each of doctor's facts, and no other", () => {
  const cited = [...page.matchAll(/doctor: `([\w-]+)`/g)].map(([, id]) => id);
  assert.deepEqual(new Set(cited), new Set(factsFrom({}).map(({ id }) => id)));
});

test('every fact in api-overview.md says how sure it is, and what holds it', () => {
  const facts = page.match(/^- .*(?:\n .*)*/gm)!.map((fact) => fact.replaceAll(/\s+/g, ' '));
  const certainty = /\*\([^)]*\b(?:documented|seen|unsure)\b[^)]*\)\*/;
  const holder = /Held by (?:\[|doctor: )/;
  assert.deepEqual(
    facts.filter((fact) => !certainty.test(fact) || !holder.test(fact)),
    [],
  );
});
