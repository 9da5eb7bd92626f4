import assert from 'node:assert/strict';
import sharp from 'sharp';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import {
  fill,
  NOTES,
  todoBody,
  search,
  sections,
  startFixture,
  type Fixture,
  type FixtureOptions,
} from './fixture.ts';

const chart = await sharp({ create: { width: 40, height: 30, channels: 3, background: 'teal' } })
  .png()
  .toBuffer();
export const RICH = {
  title: 'Visit',
  body: `${todoBody('visitword')}<img src="name:chart" /><object data="name:deal" data-attachment="deal.txt" type="text/plain" />`,
  inkml: handwrite('terns nest'),
  recognisedWords: 'terns nest',
  resources: {
    chart: { mimeType: 'image/png', bytes: chart, recognisedText: 'quarterly revenue' },
    deal: { mimeType: 'text/plain', bytes: Buffer.from('The indemnity lasts a year.') },
  },
};
/** Its oldest section, Big/S0, is not among the three that prove the rule for ids. */
export const ACCOUNT = { 'Work/Field': [RICH], ...sections(2, 4), ...NOTES };
export const VISIT = 'Work/Field/Visit';
export const OLD = 'Big/S0';

/** An account that has been filled from its section files. `prepare` runs before the fill. */
export async function startFromFiles(options: FixtureOptions = {}, prepare?: (fixture: Fixture) => unknown) {
  const fixture = await startFixture({ account: ACCOUNT, sectionFiles: true, ...options });
  prepare?.(fixture);
  const report = await fill(fixture.app);
  fixture.clock.advance({ minutes: 1 });
  return Object.assign(fixture, { report });
}

export const matchedIn = async ({ app }: Fixture, word: string) =>
  (await search(app, word)).items.map((hit: { matchedIn: string[] }) => hit.matchedIn);
export const sorted = (lines: Record<string, string>) => Object.values(lines).toSorted();

export async function assertHasWhatOnlyFilesHave(fixture: Fixture) {
  assert.deepEqual(await matchedIn(fixture, 'terns'), [['inkWords']]);
  assert.deepEqual(await matchedIn(fixture, 'quarterly'), [['pictureText']]);
  assert.deepEqual(await matchedIn(fixture, 'indemnity'), [['attachmentText']]);
}
