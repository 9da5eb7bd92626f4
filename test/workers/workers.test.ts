import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { withDeadline } from '../../src/core/deadline.ts';
import { isFailure } from '../../src/core/failure.ts';
import { inkExtent } from '../../src/ink/extent.ts';
import { summarizeInk } from '../../src/ink/summary.ts';
import { digestPage } from '../../src/page/digest.ts';
import { renderPage } from '../../src/page/render.ts';
import { Pool } from '../../src/workers/pool.ts';
import { Workers } from '../../src/workers/workers.ts';
import { pdf, pdfText } from '../documents/files.ts';
import { inkml, rawTrace, tracesOf, writeWords } from '../ink/handwriting.ts';
import { drawReplies } from '../ink/pixels.ts';
import { TestClock } from '../support/clock.ts';

const clock = new TestClock();
const workers = new Workers(clock);
after(() => workers.close());

const ink = inkml(tracesOf(writeWords(200)));
const html = `<html><head><title>Long</title></head><body><div>${'<p>Some <b>bold</b> words.</p>'.repeat(4000)}</div></body></html>`;

test('a thread gives what the main thread would', async () => {
  const [expected] = await drawReplies(ink);
  const drawn = await workers.drawInk(ink, 1);
  assert.deepEqual({ ...drawn, pictures: [] }, { ...expected, pictures: [] });
  assert.equal(Buffer.compare(drawn.pictures[0]!.bytes, expected!.pictures[0]!.bytes), 0);
  assert.deepEqual(await workers.summarizeInk(ink), summarizeInk(ink));
  assert.deepEqual(await workers.inkExtent(ink), inkExtent(ink));
  assert.deepEqual(await workers.digestPage(html), digestPage(html));
  for (const format of ['markdown', 'text'] as const) {
    assert.deepEqual(await workers.renderPage(html, format), renderPage(html, format));
  }
});

test('a Failure keeps its class and code across the thread', async () => {
  await assert.rejects(workers.drawInk(inkml([rawTrace('x')]), 1), (error) => isFailure(error, 'unreadable'));
  await assert.rejects(workers.renderPage('<div>'.repeat(30_000), 'text'), (error) =>
    isFailure(error, 'too_large'),
  );
});

test('a later cursor parses nothing again, and only big inputs use a thread', async (context) => {
  const run = context.mock.method(Pool.prototype, 'run');
  const apart = inkml(Array.from({ length: 7 }, (_, at) => rawTrace(`0 ${at * 1e5} 0`)));
  for (const firstTile of [1, 7]) {
    await workers.summarizeInk(apart);
    await workers.drawInk(apart, firstTile);
    await workers.renderPage(`${html} `, 'markdown');
    const download = async () => ({ name: 'a.html', mimeType: null, bytes: Buffer.from('a') });
    await workers.documents.part({ key: 'a', size: 1, download }, {}, undefined);
  }
  assert.deepEqual(
    run.mock.calls.map((call) => call.arguments[0]),
    ['planPage', 'paintTiles', 'renderPage', 'readDocument', 'paintTiles'],
  );
});

test('a text file is read and indexed without a thread', async (t) => {
  const run = t.mock.method(Pool.prototype, 'run');
  const file = { name: 'a.txt', mimeType: null, bytes: Buffer.from('Feed the walrus') };
  assert.equal((await workers.readDocument(file)).markdown, 'Feed the walrus');
  assert.equal(await workers.documentText(file, 100), 'Feed the walrus');
  assert.equal(run.mock.callCount(), 0);
});

test('small drawings share one thread, and large ones use both', async () => {
  const threadsFor = async (strokes: number) => {
    const own = new Workers(clock);
    let threads = 0;
    const count = () => threads++;
    process.on('worker', count);
    const pages = [1, 2, 3].map((more) => inkml(tracesOf(writeWords(strokes + more))));
    await Promise.all(pages.map((page) => own.drawInk(page, 1)));
    process.off('worker', count);
    await own.close();
    return threads;
  };
  assert.deepEqual([await threadsFor(10), await threadsFor(200)], [1, 2]);
});

test('work ends at its deadline, and what waited behind it goes on', async () => {
  const late = [1, 2, 3].map(() =>
    assert.rejects(
      withDeadline(clock, 1000, () => workers.inkExtent(ink)),
      { code: 'timeout' },
    ),
  );
  const waiting = workers.inkExtent(ink);
  await new Promise(setImmediate);
  clock.advance({ seconds: 1 });
  await Promise.all(late);
  assert.equal((await waiting).boxes.length, 200);
  await assert.rejects(
    withDeadline(clock, 0, () => workers.inkExtent(ink)),
    { code: 'timeout' },
  );
});

test('threads print nothing and do not keep the process alive', async () => {
  const script = `
    const { Workers } = await import(${JSON.stringify(import.meta.resolve('../../src/workers/workers.ts'))});
    const { systemClock } = await import(${JSON.stringify(import.meta.resolve('../../src/core/clock.ts'))});
    const bytes = Buffer.from(${JSON.stringify(pdf([`${pdfText('Hello')} oops`]).toString())});
    const { pages: [{ markdown }] } = await new Workers(systemClock).readDocument({ name: 'a.pdf', mimeType: null, bytes });
    process.stdout.write(markdown);`;
  const output = await promisify(execFile)(process.execPath, ['--eval', script], { timeout: 18_000 });
  assert.deepEqual({ ...output }, { stdout: '## Page 1\n\nHello', stderr: '' });
});
