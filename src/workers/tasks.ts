import type { Backdrop } from '../compose/paint.ts';
import type { PageSource, PageTile, View } from '../compose/plan.ts';
import type { Box } from '../core/box.ts';
import type { DocumentFile, ReadOptions, Span } from '../documents/types.ts';
import type { PageFormat, Resource } from '../page/render.ts';
import type { Body } from '../page/write/body.ts';
import type { NewFile } from '../page/write/media.ts';
import type { PageChange, PageToChange } from '../page/write/page-change.ts';

/** The work that may run on any thread. Each task loads its code on first use. */
const tasks = {
  planPage: async (page: PageSource, view: View) => (await import('../compose/plan.ts')).planPage(page, view),
  paintTiles: async (tiles: PageTile[], points: Float64Array) =>
    (await import('../compose/paint.ts')).paintTiles(tiles, points),
  paintOver: async (tile: PageTile, backdrop: Backdrop, points: Float64Array) =>
    (await import('../compose/paint.ts')).paintOver(tile, backdrop, points),
  summarizeInk: async (inkml: string) => (await import('../ink/summary.ts')).summarizeInk(inkml),
  inkExtent: async (inkml: string) => (await import('../ink/extent.ts')).inkExtent(inkml),
  renderPage: async (html: string, format: PageFormat) =>
    (await import('../page/render.ts')).renderPage(html, format),
  digestPage: async (html: string) => (await import('../page/digest.ts')).digestPage(html),
  prepareNewPage: async (title: string, body: Body, files: NewFile[], shown: Resource[]) =>
    (await import('../page/write/create.ts')).prepareNewPage(title, body, files, shown),
  prepareRestore: async (html: string, sizes: Record<string, number>, inkBytes: number) =>
    (await import('../page/write/restore.ts')).prepareRestore(html, sizes, inkBytes),
  checkChange: async (change: PageChange) =>
    (await import('../page/write/page-change.ts')).checkChange(change),
  planChange: async (change: PageChange, page: PageToChange) =>
    (await import('../page/write/page-change.ts')).planChange(change, page),
  judgeWrite: async (before: string, planned: string, found: string) =>
    (await import('../page/write/outcome.ts')).judgeWrite(before, planned, found),
  comparePages: async (html: string, wanted: string) =>
    (await import('../page/write/outcome.ts')).comparePages(html, wanted),
  markdownChanges: async (before: string | null, after: string | null) =>
    (await import('../page/markdown-changes.ts')).markdownChanges(before, after),
  textMovedUnderInk: async (before: string, after: string, ink: Box[]) => {
    const { blockBoxes } = await import('../compose/layout/page.ts');
    const { textMovedUnderInk } = await import('../page/write/ink-overlap.ts');
    return textMovedUnderInk(before, blockBoxes(before), blockBoxes(after), ink);
  },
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
