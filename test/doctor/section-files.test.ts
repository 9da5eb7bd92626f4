import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startForDoctor } from './setup.ts';

const SECTION = 'Work/Meetings';
const FACTS = ['download', 'parse', 'ids', 'text'].map((name) => `section-file-${name}`);
const [YES, NO, OPEN] = ['confirmed', 'refuted', 'untestable'];

function lagging({ drive, account }, edit) {
  drive.freeze(SECTION);
  account.editPage(`${SECTION}/Kickoff`, { body: '<p>Wholly other words</p>', ...edit });
}

for (const [name, arrange, expected, env] of [
  ['a file that agrees with Graph', () => {}, [YES, YES, YES, YES]],
  ['a lasting 503', ({ drive }) => drive.set(SECTION, { fault: 'unavailable' }), [NO, OPEN, OPEN, OPEN]],
  ['a damaged file', ({ drive }) => drive.set(SECTION, { fault: 'corrupt' }), [YES, NO, OPEN, OPEN]],
  ['ids that follow another rule', ({ drive }) => (drive.idRule = false), [YES, YES, NO, YES]],
  [
    'other text at the same time',
    (microsoft) => lagging(microsoft, { keepStamp: true }),
    [YES, YES, YES, NO],
  ],
  ['a file that lags', (microsoft) => lagging(microsoft, {}), [YES, YES, YES, OPEN]],
  ['a setting that is off', () => {}, [OPEN, OPEN, OPEN, OPEN], { MIRROR_SECTION_FILES: 'false' }],
] as const) {
  test(`doctor tries one section file: ${name}`, async () => {
    await using app = await startForDoctor({
      account: { [SECTION]: ['Kickoff'] },
      scopes: { sectionFiles: true },
    });
    arrange(app.microsoft);
    const { fact, report } = await app.diagnose(env);
    assert.deepEqual(
      FACTS.map((id) => fact(id).status),
      expected,
    );
    assert.ok(report.ok);
    assert.doesNotMatch(JSON.stringify(report), /Meetings|Kickoff|tempauth/);
  });
}
