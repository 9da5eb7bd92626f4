import { extname } from 'node:path';
import { Text, type Element } from 'domhandler';
import { appendChild, findAll, findOne, prependChild, replaceElement } from 'domutils';
import { isFailure } from '../core/failure.ts';
import type { Picture } from '../core/picture.ts';
import { parseHtml, serializeHtml } from '../page/html.ts';
import type { Resource } from '../page/render.ts';
import { resourceAddress, resourceOf } from '../page/resources.ts';
import { element } from '../page/write/elements.ts';
import type { DrawnTiles, Tile, Workers } from '../workers/workers.ts';
import type { KeptPage } from './trash.ts';

/** Writes one file, whose name is safe on any system. */
type Save = (name: string, content: string | Uint8Array) => Promise<void>;

/** The page is someone's notes, perhaps a stranger's: nothing in it may run or call out. */
const POLICY = "default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'";
const STYLE = `
h1.title { position: absolute; left: 48px; top: 24px; margin: 0; font-size: 20pt; font-weight: normal }
img.ink { position: absolute; z-index: -1; mix-blend-mode: multiply }
[data-tag*='to-do']::before { content: '\\2610\\a0' }
[data-tag*=':completed']::before { content: '\\2611\\a0' }
table { border-collapse: collapse }`;

/** Saves a kept page as files that a person can open. Resolves to remarks on what could not be drawn. */
export async function exportKept(page: KeptPage, workers: Workers, save: Save): Promise<string[]> {
  const { entry, html, inkml } = page;
  await save('original.html.txt', html);
  await save('page.md', `# ${entry.title}\n\n${await markdownOf(page, workers)}\n`);
  for (const resource of entry.resources) await save(fileOf(page, resource), await page.bytesOf(resource));

  const tiles: Tile[] = [];
  const remarks = new Set<string>();
  if (inkml && (await workers.summarizeInk(inkml))) {
    await save('ink.inkml', inkml);
    await drawAll(inkml, workers, remarks, async (tile, picture) => {
      await save(inkFileOf(tile), picture.bytes);
      tiles.push(tile);
    });
  }
  await save('page.html', standalone(page, tiles));
  return [...remarks];
}

async function drawAll(
  inkml: string,
  workers: Workers,
  remarks: Set<string>,
  take: (tile: Tile, picture: Picture) => Promise<void>,
): Promise<void> {
  for (let next: number | null = 1; next !== null;) {
    const drawn: DrawnTiles | undefined = await workers.drawInk(inkml, next).catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      remarks.add(`The handwriting is in ink.inkml, but could not be drawn. ${error.what}`);
      return undefined;
    });
    if (!drawn) return;
    if (drawn.note) remarks.add(drawn.note);
    for (const [index, tile] of drawn.tiles.entries()) await take(tile, drawn.pictures[index] as Picture);
    next = drawn.nextTile;
  }
}

async function markdownOf(page: KeptPage, workers: Workers): Promise<string> {
  const { content } = await workers.renderPage(page.html, 'markdown');
  return page.entry.resources.reduce(
    (text, resource) => text.replaceAll(`(${resourceAddress(resource.id)})`, `(${linkTo(page, resource)})`),
    content,
  );
}

/** The page as a browser shows it from a folder: its files beside it, and its handwriting behind the text. */
function standalone(page: KeptPage, tiles: Tile[]): string {
  const document = parseHtml(page.html);
  const named = (name: string): Element | null => findOne((node) => node.name === name, document.children);
  for (const node of findAll(({ name }) => /^(?:img|object|iframe)$/.test(name), document.children)) {
    replaceElement(node, withLocalFile(page, node));
  }
  const body = named('body') ?? document;
  prependChild(body, element('h1', { class: 'title' }, [new Text(page.entry.title)]));
  for (const tile of tiles) {
    const style = (['left', 'top', 'width', 'height'] as const).map((side) => `${side}:${tile[side]}px`);
    appendChild(
      body,
      element('img', { class: 'ink', src: inkFileOf(tile), alt: 'Handwriting', style: style.join(';') }),
    );
  }
  // A browser puts these into the head that it opens for them, ahead of anything that the page says.
  return `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<style>${STYLE}
</style>
${serializeHtml(document.children)}
`;
}

function withLocalFile(page: KeptPage, node: Element): Element {
  const { src, data, 'data-fullres-src': _, ...attributes } = node.attribs;
  const resource = page.entry.resources.find(({ id }) => id === resourceOf(node)?.id);
  const address = resource ? linkTo(page, resource) : (attributes['data-original-src'] ?? src ?? data ?? '');
  if (node.name === 'img') return element('img', { ...attributes, src: address });
  const link = element('a', { href: address }, [new Text(resource?.name ?? address)]);
  return element('div', attributes.style ? { style: attributes.style } : {}, [link]);
}

const inkFileOf = ({ index }: Tile): string => `ink-${index}.png`;

/** The number keeps names apart, and away from those that Windows reserves. */
function fileOf({ entry }: KeptPage, resource: Resource): string {
  const subtype = /^image\/(\w+)/.exec(resource.mimeType ?? '')?.[1];
  const given = resource.name ?? (resource.kind === 'image' ? `picture.${subtype ?? 'png'}` : 'file');
  const name = given
    .normalize()
    .replace(/[^\p{L}\p{M}\p{N} ._-]+/gu, '_')
    .replace(/[. ]+$/, '');
  const extension = extname(name).slice(0, 12);
  const stem = name.slice(0, name.length - extname(name).length).slice(0, 60);
  return `${entry.resources.indexOf(resource) + 1}-${stem}${extension}`.toWellFormed();
}

const linkTo = (page: KeptPage, resource: Resource): string => encodeURIComponent(fileOf(page, resource));
