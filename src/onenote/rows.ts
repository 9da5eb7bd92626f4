import { startOf } from '../core/text-parts.ts';
import { rowOf, titleOf, type LocatedPage, type PageRow } from '../model/places.ts';

export type BriefRow = Pick<PageRow, 'id' | 'title' | 'lastModifiedDateTime'> & { path: string };
export type ListedRow = (PageRow | BriefRow) & { preview?: string | null };

/** How much a list says of each page. */
export interface RowOptions {
  brief?: boolean | undefined;
  preview?: boolean | undefined;
}

const PREVIEW_CHARACTERS = 200;

export const pathOf = ({ path, page }: LocatedPage): string => `${path}/${titleOf(page)}`;

function briefRowOf(located: LocatedPage): BriefRow {
  const { id, title, lastModifiedDateTime } = rowOf(located);
  return { id, title, path: pathOf(located), lastModifiedDateTime };
}

export const shapedRowOf = (located: LocatedPage, { brief }: RowOptions): PageRow | BriefRow =>
  brief ? briefRowOf(located) : rowOf(located);

/** `textOf` gives a page's typed text, or undefined if only a request could tell. */
export function listedRowOf(
  located: LocatedPage,
  options: RowOptions,
  textOf: (pageId: string) => string | undefined,
): ListedRow {
  const row = shapedRowOf(located, options);
  if (!options.preview) return row;
  const text = textOf(located.page.id)?.trimStart();
  return { ...row, preview: text === undefined ? null : startOf(text, PREVIEW_CHARACTERS) };
}
