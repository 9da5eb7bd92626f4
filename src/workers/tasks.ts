import type { Backdrop } from '../compose/paint.ts';
import type { PageSource, PageTile, View } from '../compose/plan.ts';
import type { Box } from '../core/box.ts';
import type { DocumentFile, ReadOptions, Span } from '../documents/types.ts';
import type { PageFormat } from '../page/render.ts';
import type { Body } from '../page/write/body.ts';
import type { NewFile } from '../page/write/media.ts';
import type { PageChange } from '../page/write/page-change.ts';

/** The work that may run on any thread. Each task loads its code on first use. */
const tasks = {
  planPage: async (page: PageSource, view: View) => (await import('../compose/plan.ts')).planPage(page, view),
  paintTiles: async (tiles: PageTile[], points: Float64Array) =>
    (await import('../compose/paint.ts')).paintTiles(tiles, points),
  paintOver: async (tiles: { tile: PageTile; backdrop: Backdrop }[], points: Float64Array) =>
    (await import('../compose/paint.ts')).paintOver(tiles, points),
  blockBoxes: async (html: string) => (await import('../compose/layout/page.ts')).blockBoxes(html),
  summarizeInk: async (inkml: string) => (await import('../ink/summary.ts')).summarizeInk(inkml),
  inkExtent: async (inkml: string) => (await import('../ink/extent.ts')).inkExtent(inkml),
  renderPage: async (html: string, format: PageFormat) =>
    (await import('../page/render.ts')).renderPage(html, format),
  digestPage: async (html: string) => (await import('../page/digest.ts')).digestPage(html),
  prepareNewPage: async (title: string, body: Body, files: NewFile[]) =>
    (await import('../page/write/create.ts')).prepareNewPage(title, body, files),
  checkRevision: async (revision: PageChange) =>
    (await import('../page/write/page-change.ts')).checkRevision(revision),
  planRevision: async (revision: PageChange, html: string, ink: Box[]) =>
    (await import('../page/write/page-change.ts')).planRevision(revision, html, ink),
  judgeRevision: async (revision: PageChange, before: string, after: string) =>
    (await import('../page/write/page-change.ts')).judgeRevision(revision, before, after),
  sameContent: async (html: string, otherHtml: string) =>
    (await import('../page/write/outcome.ts')).sameContent(html, otherHtml),
  readDocument: async (file: DocumentFile, options?: ReadOptions) =>
    (await import('../documents/read.ts')).readDocument(file, options),
  drawPdfPages: async (bytes: Uint8Array, pages: Span[]) =>
    (await import('../documents/pdf/draw.ts')).renderPdfPages(bytes, pages),
  documentText: async (file: DocumentFile, maxCharacters: number) =>
    (await import('../documents/read.ts')).documentText(file, maxCharacters),
};

export type TaskName = keyof typeof tasks;
export type TaskInput<Name extends TaskName> = Parameters<(typeof tasks)[Name]>;
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;

export function runTask<Name extends TaskName>(
  name: Name,
  input: TaskInput<Name>,
): Promise<TaskOutput<Name>> {
  return Reflect.apply(tasks[name], undefined, input);
}
