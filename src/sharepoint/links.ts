import { unescape } from 'node:querystring';
import { Failure } from '../core/failure.ts';
import { unwrapLink } from '../core/pasted-link.ts';
import { shareAddress } from '../graph/ids.ts';
import { encodePath, itemAddress, MY_DRIVE, pathAddress, splitPath } from './addresses.ts';

/** What a pasted link says about where it points. The link itself is never fetched, only described to Graph. */
export interface Link {
  /** Graph addresses that may hold the linked item, likeliest first. */
  itemAddresses: string[];
  host: string;
  /** A path on `host` that lies inside the linked site, or null if the link hides it. */
  place: string[] | null;
  /** The item's own path on `host`, if the link shows it. */
  itemPath?: string[];
  /** Set if the link leads to a list or one of its rows. A sharing link hides the name. */
  list?: { name: string | null };
}

const schemeless = /^([\w-]+\.sharepoint\.[a-z]+|1drv\.ms|onedrive\.live\.com)\//i;

/** Lets a link stand where an id or a path was asked for. */
export function looksLikeLink(pasted: string): boolean {
  const text = unwrapLink(pasted);
  return /^(https?:\/\/|onenote:)/i.test(text) || schemeless.test(text);
}

/** Hosts that carry the real link in a parameter: Outlook's link checker, Teams and the Office viewer. */
const wrappers = [
  { host: /\.safelinks\.protection\.outlook\.com$/, parameter: 'url' },
  { host: /^teams\.(microsoft\.com|cloud\.microsoft)$/, parameter: 'objectUrl' },
  { host: /\.officeapps\.live\.com$/, parameter: 'src' },
];

function parseUrl(pasted: string): URL {
  const text = unwrapLink(pasted);
  const url = URL.parse(schemeless.test(text) ? `https://${text}` : text);
  if (url?.protocol === 'onenote:') {
    throw new Failure('bad_input', 'This is a link into OneNote.', 'Pass it to the OneNote tools instead.');
  }
  if (url?.protocol !== 'https:') {
    throw new Failure(
      'bad_input',
      'The url is not an HTTPS link.',
      'Copy the whole link, starting with https://, from the address bar or from "Copy link".',
    );
  }
  // Where Defender for Cloud Apps watches the session, the address bar shows its suffix on every host.
  url.hostname = url.hostname.replace(/\.mcas\.ms$/, '');
  const wrapper = wrappers.find(({ host }) => host.test(url.hostname));
  const wrapped = wrapper && url.searchParams.get(wrapper.parameter);
  return wrapped ? parseUrl(wrapped) : url;
}

/** A library's view names the open folder or previewed file in its query; its own path is only the view's. */
function viewedPath(url: URL): string[] | undefined {
  const path = url.searchParams.get('id') ?? url.searchParams.get('RootFolder');
  return path?.startsWith('/') ? splitPath(path) : undefined;
}

/** What precedes the site's name in an opaque sharing link, such as `/:w:/s/Finance/EaBc…`. */
const sharingPrefixes = new Map([
  ['s', ['sites']],
  ['t', ['teams']],
  ['g', []],
]);

/** The token in a sharing link's path names the item. Its query is whatever mail and chat have added on the way. */
const sharingAddresses = (url: URL): string[] =>
  [...new Set([url.href, url.origin + url.pathname])].map(shareAddress);

function sharePointLink(url: URL): Link {
  const host = url.hostname;
  const viewed = viewedPath(url);
  if (viewed) return { host, place: viewed, itemPath: viewed, itemAddresses: [directAddress(url, viewed)] };

  const path = url.pathname
    .split('/')
    .filter(Boolean)
    .map((name) => unescape(name));
  const [kindOfItem = '', form = '', ...rest] = path;
  if (!/^:\w+:$/.test(kindOfItem)) return linkByPath(url, path);
  // Of the sharing links, only one of the form `/:w:/r/…` goes on with the item's own path.
  if (form === 'r') return linkByPath(url, rest);

  const prefix = sharingPrefixes.get(form);
  const withoutToken = rest.length > 1 ? rest.slice(0, -1) : rest;
  return { host, place: prefix ? [...prefix, ...withoutToken] : null, itemAddresses: sharingAddresses(url) };
}

const directAddress = (url: URL, path: string[]): string => shareAddress(url.origin + encodePath(path));

/** `path` leads to the item itself, or to one of SharePoint's pages that shows it. */
function linkByPath(url: URL, path: string[]): Link {
  const asPasted = shareAddress(url.href);
  const at = (...addresses: string[]): Link => ({
    host: url.hostname,
    place: path,
    itemAddresses: [...new Set(addresses)],
  });
  const atPath = (itemPath: string[], ...likelier: string[]): Link => ({
    ...at(...likelier, directAddress(url, itemPath)),
    itemPath,
  });
  const joined = `/${path.join('/')}`;
  if (/^\/(my|_layouts\/15\/onedrive\.aspx)$/i.test(joined)) return at(pathAddress(MY_DRIVE, []));
  if (/\/_layouts\/15\/onedrive\.aspx$/i.test(joined)) return atPath([...path.slice(0, -3), 'Documents']);
  // Every page under Forms shows the top of its library, but for the two that show one file's properties.
  if (/\/Forms\/(?!DispForm|EditForm)[^/]+\.aspx$/i.test(joined)) return atPath(path.slice(0, -2));
  // Doc.aspx and its kin name the file in their query, whereas after a file's own path the query is decoration.
  if (joined.includes('/_layouts/')) {
    return at(asPasted, shareAddress(url.origin + encodePath(path) + url.search));
  }
  // In a link that was typed rather than copied, a # may belong to a name.
  if (url.hash && !url.search) {
    const withHash = (joined + unescape(url.hash)).split('/').slice(1);
    return atPath(path, directAddress(url, withHash), asPasted);
  }
  return atPath(path, asPasted);
}

/** A personal OneDrive's address bar shows ids or a path, which the sharing endpoint does not know. */
function personalLink(url: URL): Link {
  const at = (...itemAddresses: string[]): Link => ({ host: url.hostname, place: null, itemAddresses });
  if (url.hostname === '1drv.ms') return at(...sharingAddresses(url));
  const [, owner, , ...names] = viewedPath(url) ?? [];
  if (owner) return at(pathAddress(owner, names));

  const id = url.searchParams.get('id') ?? url.searchParams.get('resid');
  if (id === 'root' || (url.pathname === '/' && url.search === '')) return at(pathAddress(MY_DRIVE, []));
  const driveId = id && /^([\da-f]+)!\w+$/i.exec(id)?.[1];
  return at(...(driveId ? [itemAddress(driveId, id)] : []), shareAddress(url.href));
}

export function parseLink(text: string): Link {
  const url = parseUrl(text);
  if (['onedrive.live.com', '1drv.ms'].includes(url.hostname)) return personalLink(url);
  const link = sharePointLink(url);
  return { ...link, list: listOf(url, link.place ?? []) };
}

function listOf(url: URL, place: string[]): Link['list'] {
  const folder = place.findIndex((name) => builtInFolder.test(name));
  if (place[folder]?.toLowerCase() === 'lists') return { name: place[folder + 1] ?? null };
  return /^\/:li?:\/|\/_layouts\/15\/list(?:form|edit|s)\.aspx$/i.test(url.pathname)
    ? { name: null }
    : undefined;
}

/** Folders that every site has, so nothing at or below them is a subsite. */
const builtInFolder = /^(_layouts|_api|Lists|SitePages|SiteAssets|Shared Documents)$|\.aspx$/i;
const DEEPEST_SITE = 8;

/**
 * The paths that the site around `place` may have, longest first. They stop at the site collection: a mistyped
 * `/sites/Name` must not come back as the tenant's root site.
 */
export function sitePaths(place: string[]): string[][] {
  const shortest = place.length > 1 && /^(sites|teams|personal|portals)$/i.test(place[0] ?? '') ? 2 : 0;
  const builtIn = place.findIndex((name, index) => index >= shortest && builtInFolder.test(name));
  const longest = Math.min(builtIn === -1 ? place.length : builtIn, DEEPEST_SITE);
  return Array.from({ length: longest - shortest + 1 }, (_, cut) => place.slice(0, longest - cut));
}
