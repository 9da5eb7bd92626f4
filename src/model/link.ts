import { unescape } from 'node:querystring';
import { Failure } from '../core/failure.ts';
import { unwrapLink } from '../core/pasted-link.ts';
import { GUID, type Root } from './model.ts';

/** What a pasted link shows. Its GUIDs, in lower case without braces, are not Graph ids. */
export interface Link {
  /** For `notebookFromUrl`. From a section's `onenote:` link it is the section's folder, which may be a group's. */
  notebookUrl: string | null;
  root: Root | null;
  notebookName: string | null;
  groupNames: string[];
  /**
   * The folders between the document library and the section, where the link is a file path. The notebook is one
   * of them, and those after it are groups; when there are several, `notebookName` is null.
   */
  folderNames: string[];
  sectionName: string | null;
  sectionGuid: string | null;
  pageTitle: string | null;
  pageGuid: string | null;
}

const NOTHING: Link = {
  notebookUrl: null,
  root: null,
  notebookName: null,
  groupNames: [],
  folderNames: [],
  sectionName: null,
  sectionGuid: null,
  pageTitle: null,
  pageGuid: null,
};

const LONGEST_LINK = 8000;
const PERSONAL_HOST = /^(?:1drv\.ms|onedrive\.live\.com|(?:d\.)?docs\.live\.net)$/;
/** A path, then a fragment. With no section file and no parameter, a "#" belongs to the notebook's name. */
const CLIENT_LINK = /^([^#].*?\.one|[^#][^&]*$|[^#]*)(?:#(.*))?$/is;
const SECTION_FILE = /\.one$/i;
/** `Group/Section.one|GUID/Title|GUID/)`. Only the section is sure to be there, and a title can hold anything. */
const TARGET = new RegExp(`^(.*?)\\.one(?:\\|\\{?(${GUID})\\}?)?(?:/(.*)|\\)?$)`, 'is');
const TARGET_PAGE = new RegExp(`^(.*)\\|\\{?(${GUID})`, 'is');

/** Reads a web or `onenote:` link, or both as "Copy Link to Page" gives them. Undefined if `text` is no link. */
export function parseLink(text: string): Link | undefined {
  if (text.length > LONGEST_LINK) return undefined;
  const [first = '', ...others] = text.trim().split(/(?<=\S)\s+(?=<?onenote:)|(?<=\S)\s*\n\s*(?=<?https?:)/i);
  const link = parseOne(first);
  return link && others.reduce((known, other) => combine(known, parseOne(other) ?? NOTHING), link);
}

function parseOne(pasted: string): Link | undefined {
  const text = unwrapLink(pasted);
  if (/^onenote:\S/i.test(text)) return parseClientLink(text.slice('onenote:'.length));
  return /^https?:\/\//i.test(text) ? parseWebLink(text) : undefined;
}

/** A link's own punctuation shows whether it was encoded twice. A "%20" in a title does not: it may have been typed. */
const decoderFor = (text: string, encodedTwice: RegExp) =>
  encodedTwice.test(text) ? (part: string) => unescape(unescape(part)) : unescape;

/** `https://host/path/Section.one#Title&section-id={GUID}&page-id={GUID}&end`; inside pages the path comes last. */
function parseClientLink(text: string): Link | undefined {
  const decode = decoderFor(text, /-id=%257B|^[^#]*%2520/i);
  const [, path = '', fragment = ''] = CLIENT_LINK.exec(text) ?? [];
  const parameter = (name: string, value: string) =>
    new RegExp(`^(?:.*&)?${name}=${value}`, 'is').exec(fragment)?.[1];
  const guid = (name: string) => parameter(name, `(?:\\{|%7B|%257B)?(${GUID})`)?.toLowerCase() ?? null;
  const [title = ''] = fragment.split(/(?:^|&)(?:section-id=|page-id=|base-path=|end$)/i);

  // A notebook's name can hold a "#", which a URL parser would take for the end of the path.
  const address = (path || (parameter('base-path', '(.*)') ?? '')).replaceAll('#', '%23');
  const link = {
    ...NOTHING,
    ...placeOf(/^https?%3A/i.test(address) ? unescape(address) : address, decode),
    sectionGuid: guid('section-id'),
    pageTitle: decode(title) || null,
    pageGuid: guid('page-id'),
  };
  return (link.notebookUrl ?? link.sectionName ?? link.sectionGuid ?? link.pageTitle ?? link.pageGuid)
    ? link
    : undefined;
}

/** `https://host/…?…wd=target(…)`, or the address of a notebook alone. */
function parseWebLink(text: string): Link | undefined {
  const marker = /[?&]wd=target(?:\(|%28|%2528)/i.exec(text);
  const address = text.slice(0, marker?.index);
  if (!URL.canParse(address)) return undefined;
  if (!marker)
    return /\.one#/i.test(text) ? parseClientLink(text) : { ...NOTHING, ...placeOf(address, unescape) };

  const decode = decoderFor(marker[0], /%2528/);
  const rest = text.slice(marker.index + marker[0].length);
  // An "&" may be the title's own, so the target ends only at a parenthesis before another parameter.
  const end = rest.search(/(?<=\)|%29|%2529)&\w+=/);
  const parameters = end < 0 ? '' : rest.slice(end);
  const url = marker[0].startsWith('?') ? address + parameters.replace('&', '?') : address + parameters;
  const place = placeOf(url, decoderFor(address, /%2520/));
  return { ...NOTHING, ...place, ...parseTarget(decode(end < 0 ? rest : rest.slice(0, end))) };
}

function parseTarget(target: string): Partial<Link> {
  const [, path, sectionGuid, page = ''] = TARGET.exec(target) ?? [];
  if (path === undefined) return {};
  const literal = (name: string) => name.replace(/\\([\\|/()])/g, '$1');
  const names = path.split('/').filter(Boolean).map(literal);
  const [, title = page.replace(/\/?\)?$/, ''), pageGuid] = TARGET_PAGE.exec(page) ?? [];
  return {
    groupNames: names.slice(0, -1),
    sectionName: names.at(-1) ?? null,
    sectionGuid: sectionGuid?.toLowerCase() ?? null,
    pageTitle: literal(title) || null,
    pageGuid: pageGuid?.toLowerCase() ?? null,
  };
}

/** What the address of a notebook or of a section's file shows. */
function placeOf(address: string, decode: (part: string) => string): Partial<Link> {
  const url = /^https?:/i.test(address) ? URL.parse(address) : null;
  const names = (url?.pathname ?? address)
    .split(/[/\\]/)
    .filter(Boolean)
    .map((name) => decode(name));
  const sectionName = SECTION_FILE.test(names.at(-1) ?? '')
    ? names.pop()?.replace(SECTION_FILE, '')
    : undefined;
  if (!url) return { sectionName: sectionName ?? null };

  // Personal accounts have no sites or groups. Any other address may be a team's or a colleague's.
  const root = PERSONAL_HOST.test(url.hostname) ? 'me' : null;
  // "/:o:/r/" is followed by the real path; other sharing links and viewer pages hold only an id.
  if (/^:\w:$/.test(names[0] ?? '') && names[1] === 'r') names.splice(0, 2);
  const showsPath =
    !(root && !url.hostname.includes('docs.')) &&
    !/^:\w:$/.test(names[0] ?? '') &&
    !/\.aspx$/i.test(url.pathname);
  if (!showsPath) return { root, notebookUrl: url.href, notebookName: url.searchParams.get('file') };

  if (/\.onetoc2$/i.test(names.at(-1) ?? '')) names.pop();
  const folderNames = names.slice(libraryDepth(url.hostname, names));
  const isNotebook = sectionName === undefined || folderNames.length === 1;
  return {
    root,
    notebookUrl: [url.origin, ...names.map((name) => encodeURIComponent(name.toWellFormed()))].join('/'),
    notebookName: isNotebook ? (folderNames.at(-1) ?? null) : null,
    folderNames: sectionName === undefined ? [] : folderNames,
    sectionName: sectionName ?? null,
  };
}

/** How many names lead up to and include the library, as in `sites/Team/SiteAssets` or `CID/Documents`. */
function libraryDepth(host: string, names: string[]): number {
  if (PERSONAL_HOST.test(host)) return names[1] === 'Documents' && names.length > 2 ? 2 : 1;
  return /^(?:sites|teams|personal)$/i.test(names[0] ?? '') ? 3 : 1;
}

/** The web link knows the groups and the `onenote:` link the file path; together they show the notebook. */
function combine(a: Link, b: Link): Link {
  if ((['sectionGuid', 'pageGuid'] as const).some((key) => a[key] && b[key] && a[key] !== b[key])) {
    throw new Failure('ambiguous', 'That text holds links to different places.', 'Pass one of them.');
  }
  const [path, other] = b.folderNames.length > 0 ? [b, a] : [a, b];
  const groupNames = a.groupNames.length > 0 ? a.groupNames : b.groupNames;
  const depth = path.folderNames.length - groupNames.length;
  const located = depth > 0 && other.sectionName !== null && other.folderNames.length === 0;
  const notebookUrl = located
    ? path.notebookUrl
        ?.split('/')
        .slice(0, -groupNames.length || undefined)
        .join('/')
    : null;
  return {
    notebookUrl: notebookUrl ?? a.notebookUrl ?? b.notebookUrl,
    root: a.root ?? b.root,
    notebookName: (located ? path.folderNames[depth - 1] : null) ?? a.notebookName ?? b.notebookName,
    groupNames,
    folderNames: path.folderNames,
    sectionName: a.sectionName ?? b.sectionName,
    sectionGuid: a.sectionGuid ?? b.sectionGuid,
    pageTitle: a.pageTitle ?? b.pageTitle,
    pageGuid: a.pageGuid ?? b.pageGuid,
  };
}
