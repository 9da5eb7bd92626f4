// Damages OneNote files and archives, in a process whose heap is capped. It prints its peak memory, or dies with the
// damage that broke a reader.
import assert from 'node:assert/strict';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { isFailure } from '../../src/core/failure.ts';
import { readInk } from '../../src/ink/strokes.ts';
import { readSectionBytes } from '../../src/local-files/read.ts';
import { scanFiles } from '../../src/local-files/scan.ts';
import { digestPage } from '../../src/page/digest.ts';
import { openSection } from '../../src/section-file/section.ts';
import { readTableOfContents } from '../../src/section-file/table-of-contents.ts';
import { inkml, trace } from '../ink/handwriting.ts';
import { cabinet } from '../local-files/cabinet.ts';
import { line, outline, page, section, tableOfContents } from '../section-file/revision-store.ts';
import { simulatedSection } from '../section-file/simulated.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { MS_AN_INPUT, withinTimeCap } from './time-cap.ts';
import * as fc from '../support/fast-check.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 50);

const samples = (...names) =>
  needsSamples.skip ? [] : names.map((name) => readSample(`onenote-files/${name}`));

/** Overwrites bytes with what breaks counts and offsets, or with other bytes of the file, which crosses references. */
function damaged(sound: Buffer) {
  const used = [...sound.keys()].filter((at) => sound[at] !== 0);
  const place = fc.noBias(fc.nat(used.length - 1)).map((index) => used[index]);
  const patch = fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 1 }),
    fc.constantFrom('00', 'ff', '00000000', 'ffffffff', 'ffffff7f').map((hex) => Buffer.from(hex, 'hex')),
    fc.tuple(place, fc.integer({ min: 1, max: 24 })).map(([at, length]) => sound.subarray(at, at + length)),
  );
  return fc.array(fc.tuple(place, patch), { minLength: 1, maxLength: 6 });
}

function patched(sound: Buffer, patches) {
  const bytes = Buffer.from(sound);
  for (const [at, patch] of patches) Buffer.from(patch).copy(bytes, at);
  return bytes;
}

function onlyFailures(error) {
  if (!isFailure(error)) throw error;
}

function readFile(bytes) {
  try {
    readTableOfContents(bytes);
    for (const result of openSection(bytes).pages()) {
      if (result.state !== 'read') continue;
      digestPage(result.content.html);
      if (result.content.inkml) assert.ok(readInk(result.content.inkml).whole);
    }
  } catch (error) {
    onlyFailures(error);
  }
}

const stored = section([page('a', [outline([line('b', { children: [line('c')] })])])]);
const body =
  '<ol><li data-tag="to-do"><a href="https://a.example">b</a></li></ol><table><tr><td>c</td></tr></table>';
const written = {
  title: 'a',
  body,
  inkml: inkml([
    trace([
      [1, 2],
      [30, 40],
    ]),
  ]),
  recognisedWords: 'd e',
};
for (const sound of [
  stored,
  simulatedSection([written]),
  ...samples('joplin/ink.one', 'lectures/Tema.one', 'joplin/Printout.one', 'microsoft/Open Notebook.onetoc2'),
  ...samples('onenote-rs/notebook-2020/New Section 1.one'),
]) {
  const property = fc.property(damaged(sound), (patches) => {
    withinTimeCap(() => readFile(patched(sound, patches)));
  });
  await fc.assert(property, { numRuns });
}

using folder = mkdtempDisposableSync(join(tmpdir(), 'fuzz-'));
const members = { 'A.one': Buffer.from('a'.repeat(100)), 'N.onetoc2': tableOfContents([]).subarray(0, 100) };
for (const [name, sound] of [
  ['N.zip', Buffer.from(zipSync(members))],
  ['N.onepkg', cabinet(members)],
  ...samples('officeimo/makecab-lzx-notebook.onepkg').map((bytes) => ['N.onepkg', bytes]),
]) {
  const property = fc.asyncProperty(damaged(sound), async (patches) => {
    writeFileSync(join(folder.path, name), patched(sound, patches));
    const { sections } = await scanFiles([join(folder.path, name)]);
    for (const { locator } of sections) await readSectionBytes(locator).catch(onlyFailures);
  });
  await fc.assert(property, { numRuns: numRuns / 5, timeout: MS_AN_INPUT });
}
console.log(process.resourceUsage().maxRSS / 1024);
