import { unescape } from 'node:querystring';
import { Failure } from '../core/failure.ts';
import { GUID, type Address, type Root } from '../model/model.ts';

const GRAPH_ID = new RegExp(`^\\d-(?:${GUID}|[0-9a-f]{32}|[0-9a-z]+![0-9a-z][\\w!-]*)$`, 'i');

/** Tells the id of a notebook, group, section or page from a name, even one like "1-Intro". */
export function isGraphId(text: string): boolean {
  return GRAPH_ID.test(text);
}

/** Exactly one path segment, whatever `id` holds. Site ids keep their commas. */
export function segment(id: string): string {
  // URL parsers collapse dot segments even when they are percent-encoded.
  if (/^\.*$/.test(id.trim())) {
    throw new Failure('bad_input', 'An id cannot be empty or only dots.', 'Pass an id from a listing.');
  }
  return encodeURIComponent(id.toWellFormed()).replaceAll('%2C', ',');
}

export function rootPath(root: Root): string {
  if (root === 'me') return '/me/onenote';
  const owners = root.startsWith('site:') ? 'sites' : 'groups';
  return `/${owners}/${segment(ownerId(root))}/onenote`;
}

/** The id of the site or group. */
export const ownerId = (root: Root): string => root.slice(root.indexOf(':') + 1);

type Kind = 'notebook' | 'sectionGroup' | 'section' | 'page' | 'resource' | 'operation';

export const pathOf = (kind: Kind, { root, id }: Address): string =>
  `${rootPath(root)}/${kind}s/${segment(id)}`;

/** Where Graph serves the file or folder that a web link leads to. */
export const shareAddress = (url: string): string =>
  `/shares/u!${Buffer.from(url).toString('base64url')}/driveItem`;

/** The key of `collection` in one of Graph's own URLs, which write it as `/groups/ID` or `/groups('ID')`. */
export function keyIn(url: string, collection: string): string | undefined {
  const path = URL.parse(url)?.pathname ?? '';
  const key = new RegExp(`/${collection}(?:/|\\(')([^/']+)`, 'i').exec(path)?.[1];
  return key && unescape(key);
}

/** The root that one of Graph's own URLs lies under. */
export function rootIn(url: string): Root {
  const group = keyIn(url, 'groups');
  if (group) return `group:${group}`;
  const site = [keyIn(url, 'siteCollections'), keyIn(url, 'sites')].filter(Boolean).join(',');
  return site ? `site:${site}` : 'me';
}
