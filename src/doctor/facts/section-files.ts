import type { Config } from '../../config.ts';
import { MINUTE } from '../../core/clock.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import { DriveFailure } from '../../graph/drive/failure.ts';
import { graphPageId } from '../../graph/drive/page-ids.ts';
import type { SectionDrive } from '../../graph/drive/section-drive.ts';
import { RequestBudget } from '../../graph/limits/request-budget.ts';
import { stampOf, type Section, type Tree } from '../../model/model.ts';
import { renderPage } from '../../page/render.ts';
import type { FilePage } from '../../section-file/model.ts';
import { openSection } from '../../section-file/section.ts';
import type { Verdicts } from '../claims.ts';
import type { Verdict } from '../report.ts';
import type { Listing, Reading } from '../samples.ts';
import { attempt, judged, untestable } from '../verdicts.ts';

/** Graph and the file word list markers, maths and pictures differently, so some words always differ. */
const LEAST_SHARE_OF_WORDS = 0.9;

/** What the other facts have read already, so these cost no OneNote request. */
interface Samples {
  tree: Tree;
  listings: Listing[];
  readings: Reading[];
}

/** Tries the file of one section, of which a page was read through Graph. */
export async function sectionFileFacts(
  drive: SectionDrive,
  mirror: Config['mirror'],
  samples: Samples,
): Promise<Verdicts> {
  if (!mirror.sectionFiles) return stoppedAt(untestable('MIRROR_SECTION_FILES is false.'));
  if (!(await drive.reaches('me'))) {
    return stoppedAt(
      untestable('Files.Read is not granted; "onenote-mcp bootstrap --section-files" adds it.'),
    );
  }
  const { tree, listings, readings } = samples;
  const listing = listings.find(({ pages }) => pages.some(({ id }) => id === readings[0]?.page.id));
  if (!listing) return stoppedAt(untestable('No page was read.'));

  const file = await attempt(download(drive, listing.section, tree, mirror.sectionFileMaxBytes));
  if (isFailure(file)) return stoppedAt(afterDriveFailure(file), NO_FILE);
  if (!file) return stoppedAt(judged(false, "The notebook's folder has no file for the section."), NO_FILE);
  const downloaded = judged(true, `Found by its ${file.matchedBy}, then ${file.bytes.length} bytes.`);

  const results = await attempt(Promise.try(() => [...openSection(file.bytes).pages()]));
  if (isFailure(results)) {
    const unread = stoppedAt(downloaded, untestable('The file could not be read.'));
    return { ...unread, 'section-file-parse': judged(false, results.what) };
  }
  const pages = results.filter((page) => page.state === 'read');
  const byGuid = new Map(pages.map((page) => [page.guid, page]));
  return {
    'section-file-download': downloaded,
    'section-file-parse': judged(
      pages.length === results.length,
      `Pages: ${results.length}, read: ${pages.length}.`,
    ),
    'section-file-ids': idsAgree(listing, byGuid),
    'section-file-text': textAgrees(listing, readings, byGuid),
  };
}

const NO_FILE = untestable('No file was downloaded.');

const stoppedAt = (downloading: Verdict, rest = downloading): Verdicts => ({
  'section-file-download': downloading,
  'section-file-parse': rest,
  'section-file-ids': rest,
  'section-file-text': rest,
});

async function download(drive: SectionDrive, section: Section, tree: Tree, maxBytes: number) {
  const budget = new RequestBudget(Infinity);
  const notebook = tree.notebooks.find(({ id }) => id === section.notebookId);
  const file = notebook && (await drive.locate(notebook, tree, budget)).get(section.id);
  return file && { matchedBy: file.matchedBy, bytes: await drive.download(file, maxBytes, budget) };
}

/** Only codes are passed on, since SharePoint's messages can quote a path. */
function afterDriveFailure(failure: Failure): Verdict {
  if (!(failure instanceof DriveFailure)) return untestable(`The request got no answer (${failure.code}).`);
  if (failure.reason === 'too-large')
    return untestable('The file is larger than MIRROR_SECTION_FILE_MAX_MB.');
  const evidence = `The file was not handed over (${failure.code}${failure.status ? `, HTTP ${failure.status}` : ''}).`;
  return failure.reason === 'failed' ? judged(false, evidence) : untestable(evidence);
}

function idsAgree({ section, pages }: Listing, byGuid: Map<string, FilePage>): Verdict {
  const agreements = pages.flatMap(({ id, linkGuid }) => {
    const inFile = byGuid.get(linkGuid ?? '');
    return inFile ? graphPageId(inFile.space, section.id) === id : [];
  });
  if (agreements.length === 0) return untestable('No listed page has its GUID in the file.');
  const agreeing = agreements.filter(Boolean).length;
  const evidence = `Pages in both the listing and the file: ${agreements.length}, with the expected id: ${agreeing}.`;
  return judged(agreeing === agreements.length, evidence);
}

/** Without Graph's comments, which would be rendered as notices about ink and other things that it leaves out. */
function wordsOf(html: string): Set<string> {
  const { content } = renderPage(html.replace(/<!--.*?-->/gs, ''), 'text');
  return new Set(content.match(/[\p{L}\p{N}]+/gu));
}

function textAgrees({ pages }: Listing, readings: Reading[], byGuid: Map<string, FilePage>): Verdict {
  let [words, shared] = [0, 0];
  for (const { page, content } of readings) {
    const listed = pages.find(({ id }) => id === page.id);
    const inFile = byGuid.get(listed?.linkGuid ?? '');
    // A file that lags behind Graph says nothing about the parser.
    if (!listed || !inFile || stampOf(inFile) < stampOf(listed) - MINUTE) continue;
    const fromGraph = wordsOf(content.html);
    words += fromGraph.size;
    shared += fromGraph.intersection(wordsOf(inFile.content.html)).size;
  }
  if (words === 0) return untestable('No page that was read has typed text and is up to date in the file.');
  return judged(
    shared >= words * LEAST_SHARE_OF_WORDS,
    `Words from Graph: ${words}, also in the file: ${shared}.`,
  );
}
