import { patchPage } from '../../src/simulator/onenote/html/patch.ts';
import { defaultOutline, pageHtml, withNewIds } from '../../src/simulator/onenote/html/page-html.ts';
import type { PatchCommand } from '../../src/page/patch.ts';
import { renderPage } from '../../src/page/render.ts';
import { judgeWrite } from '../../src/page/write/outcome.ts';

export const outline = (left: number, top: number, width: number, content: string) =>
  `<div style="position:absolute;left:${left}px;top:${top}px;width:${width}px">${content}</div>`;

export const pageOfOutlines = (...outlines: string[]) => withNewIds(pageHtml('Notes', 0, outlines));

/** A page in Graph's form, with ids, whose one outline holds `content`. */
export const page = (content: string) => pageOfOutlines(defaultOutline([content]));

export const markdownOf = (html: string) => renderPage(html, 'markdown').content;

export const patched = (html: string, { commands }: { commands: PatchCommand[] }) =>
  patchPage(html, commands);

export const outcomeOf = (before: string, { planned }: { planned: string }, found: string) =>
  judgeWrite(before, planned, found).outcome;

export const resourceUrl = (id: string) =>
  `https://graph.microsoft.com/v1.0/me/onenote/resources/${id}/$value`;

export const bold = (text: string) => `<span style="font-weight:bold">${text}</span>`;

export const table = (...rows: string[][]) =>
  `<table style="border:1px solid">${rows.map((row) => `<tr>${row.map((cell) => `<td>${cell}</td>`).join('')}</tr>`).join('')}</table>`;

/** A numbered list whose items have this `list-style-type`. */
export const list = (style: string, ...items: string[]) =>
  `<ol>${items.map((item) => `<li style="list-style-type:${style}">${item}</li>`).join('')}</ol>`;
