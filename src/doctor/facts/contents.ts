import { isFailure } from '../../core/failure.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import { planDrawing } from '../../ink/drawing.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import { digestPage } from '../../page/digest.ts';
import type { Verdicts } from '../claims.ts';
import type { Verdict } from '../report.ts';
import type { Reading, Samples } from '../samples.ts';
import { afterFailure, judged, probe, untestable } from '../verdicts.ts';

const INK_MARKER = /<!--\s*InkNode/;
const ELEMENT_ID = /<\w+[^<>]*\sid="\w+:\{/;

const lacking = (what: string): Verdict =>
  untestable(`The newest pages have no ${what}. Add a page that has, and run doctor again.`);

/** It sends at most two requests. */
export async function contentFacts(
  reader: OneNoteReader,
  { found, failures }: Samples<Reading>,
): Promise<Verdicts> {
  // The oldest page is the least likely to be edited while it is checked.
  const oldest = found.at(-1);
  if (!oldest) {
    const unread = untestable('No page was read.');
    const refusal = failures.find(({ code }) => code === 'bad_input');
    return {
      'ink-multipart': refusal ? afterFailure(refusal) : unread,
      'content-stable': unread,
      'ink-whole': unread,
      'resource-urls': unread,
    };
  }
  return {
    'ink-multipart': inkComesWithIds(found),
    'content-stable': await probe(() => readsAgree(reader, oldest)),
    'ink-whole': inkIsReadWhole(found),
    'resource-urls': await probe(() => resourceIsFetched(reader, found)),
  };
}

function inkComesWithIds(readings: Reading[]): Verdict {
  if (readings.some(({ content, hasInk }) => INK_MARKER.test(content.html) && !hasInk)) {
    return judged(false, 'A page with handwriting came without its InkML.');
  }
  if (readings.some(({ content: { html } }) => digestPage(html).text && !ELEMENT_ID.test(html))) {
    return judged(false, 'A page with text came without element ids.');
  }
  const hasBoth = readings.some(({ content }) => content.inkml !== null && ELEMENT_ID.test(content.html));
  return hasBoth ? judged(true, 'A page came with both.') : lacking('handwriting beside typed text');
}

async function readsAgree(reader: OneNoteReader, { page, content }: Reading): Promise<Verdict> {
  const again = await reader.content(page);
  if (fingerprintOf(again) === fingerprintOf(content)) return judged(true, 'The hashes are equal.');
  const part = again.html === content.html ? 'InkML' : 'HTML';
  return judged(false, `The ${part} differs. If the page was being edited, run doctor again.`);
}

function inkIsReadWhole(readings: Reading[]): Verdict {
  const inkml = readings.find(({ hasInk }) => hasInk)?.content.inkml;
  if (!inkml) return lacking('handwriting');
  try {
    const { strokeCount, warnings } = planDrawing(inkml);
    return judged(warnings.length === 0, [`Strokes read: ${strokeCount}.`, ...warnings].join(' '));
  } catch (error) {
    if (!isFailure(error)) throw error;
    return judged(false, error.what);
  }
}

async function resourceIsFetched(reader: OneNoteReader, readings: Reading[]): Promise<Verdict> {
  const resources = readings.flatMap((reading) => reading.resources);
  // A picture is likely to be the smaller download.
  const resource = resources.find(({ kind }) => kind === 'image') ?? resources[0];
  if (!resource) {
    const hasUnknownForm = readings.some(({ content }) =>
      /<(img|object)\s[^>]*\/resources/i.test(content.html),
    );
    return hasUnknownForm ? judged(false, 'No id was found in its address.') : lacking('picture or file');
  }
  const { bytes } = await reader.resource({ root: 'me', id: resource.id });
  return judged(bytes.length > 0, `Bytes received: ${bytes.length}.`);
}
