import { Text } from 'domhandler';
import { guidFrom } from '../onenote/ids.ts';
import type { Resource } from '../onenote/literal.ts';
import type { Page, Section } from '../onenote/tree.ts';
import { fileTime, guidBytes, time32, type Id } from './encoding.ts';
import { writeInk, writeRecognition } from './ink.ts';
import {
  data,
  fixed,
  flag,
  integer,
  length,
  reference,
  references,
  Space,
  spaceReferences,
  string,
  TYPE,
} from './objects.ts';
import { Outlines } from './outlines.ts';
import { packageOf } from './package.ts';
import { paddingPictures } from './padding.ts';

/** Whether the id of a page's object space is the one in its Graph id; or another page, whose Graph id has it. */
export type IdRule = boolean | ((page: Page) => boolean | Page);

export interface SectionFileOptions {
  idRule?: IdRule;
  /** About so many bytes of pictures, spread over the pages. Only the file has them. */
  padding?: number;
}

const ROLE = { content: 1, metadata: 2, encryptionKey: 3, revisionMetadata: 4 };

/** The `.one` file of a simulated section. The same section always gives the same bytes. */
export function sectionFile(
  section: Section,
  { idRule = true, padding = 0 }: SectionFileOptions = {},
): Buffer {
  const { linkGuid, pages } = section;
  const rootId = { guid: guidFrom(`root ${linkGuid}`), n: 1 };
  if (section.encrypted) return packageOf(linkGuid, lockedSpace(rootId), []);

  const pictures = paddingPictures(padding, linkGuid);
  const spaces = pages.map((page, position) => {
    const holds = typeof idRule === 'function' ? idRule(page) : idRule;
    const own = pictures.filter((_, index) => index % pages.length === position);
    return pageSpace(
      page,
      holds
        ? spaceIdIn((holds === true ? page : holds).id)
        : { guid: guidFrom(`space ${page.linkGuid}`), n: 1 },
      own,
    );
  });

  // A series is a page with its subpages.
  const series: Id[][] = [];
  for (const [position, { id }] of spaces.entries()) {
    const last = series.at(-1);
    if (last && pages[position]?.level) last.push(id);
    else series.push([id]);
  }
  const root = new Space(rootId, guidFrom(JSON.stringify([linkGuid, series])));
  const children = series.map((ids) => root.add(TYPE.pageSeries, { 0x1d63: spaceReferences(ids) }));
  root.roots.set(ROLE.content, root.add(TYPE.section, { 0x1c20: references(children) }));
  root.roots.set(ROLE.metadata, root.add(TYPE.sectionMetadata, {}));
  return packageOf(linkGuid, root, spaces);
}

function spaceIdIn(pageId: string): Id {
  const [hex = '', n] = pageId.slice(2).split(/[!-]/);
  return { guid: hex.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'), n: Number(n) };
}

function lockedSpace(id: Id): Space {
  const space = new Space(id, guidFrom(`locked ${id.guid}`));
  const unreadable = () => space.add(undefined, { 0: data(guidBytes(space.revision)) });
  space.roots.set(ROLE.content, unreadable()).set(ROLE.encryptionKey, unreadable());
  return space;
}

function pageSpace(page: Page, id: Id, padding: Resource[]): Space {
  const { title, level, inkml, recognisedWords, linkGuid, created } = page;
  const html = page.html();
  // Unlike Graph's stamp, the time in a file moves with every edit.
  const modified = Math.max(page.modified, page.edited ?? 0);
  const state = [linkGuid, title, level, modified, html, inkml, recognisedWords, padding.length];
  const space = new Space(id, guidFrom(state.join('\0')));

  const outlines = new Outlines(space, page.resources);
  const titleText = outlines.paragraphs.write(
    [new Text(title)],
    'PageTitle',
    { style: {} },
    { 0x1cb4: flag(true) },
  );
  const titleNode = space.add(TYPE.title, {
    0x1c20: references([outlines.outline([{ content: titleText, children: [] }])]),
  });
  const ink = writeInk(space, inkml ?? '');
  const pictures = padding.map((picture, index) =>
    outlines.picture(picture, { 0x1c14: length('1200px'), 0x1c15: length(`${120 + 1100 * index}px`) }),
  );
  const node = space.add(TYPE.page, {
    0x1c20: references([...outlines.write(html), ...pictures, ...ink.containers]),
    0x1d5f: references([titleNode]),
    0x1d7a: fixed(time32(modified)),
    0x35d7: recognisedWords ? reference(writeRecognition(space, recognisedWords, ink.strokes)) : undefined,
  });
  const metadata = space.add(TYPE.pageMetadata, {
    0x1c30: data(guidBytes(linkGuid)),
    0x1c65: fixed(fileTime(created)),
    0x1cf3: string(title),
    0x1dff: integer(4, level + 1),
  });
  space.roots
    .set(ROLE.content, space.add(TYPE.pageManifest, { 0x1c1f: references([node]) }))
    .set(ROLE.metadata, metadata)
    .set(ROLE.revisionMetadata, space.add(TYPE.revisionMetadata, { 0x1d77: fixed(fileTime(modified)) }));
  return space;
}
