import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';

/** Says what a value must be, and never quotes it: a secret may have been pasted into the wrong variable. */
export class BadValue extends Error {}

const SECRET_LENGTH = 32;

/** Takes a host name or an address, an IPv6 one with or without brackets. */
export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);

export function word(text: string): string {
  if (/[\s"']/.test(text)) throw new BadValue('must hold no spaces or quotation marks');
  return text;
}

export function secret(text: string): string {
  if (text.length < SECRET_LENGTH) {
    throw new BadValue(`must have at least ${SECRET_LENGTH} characters; "openssl rand -hex 32" makes one`);
  }
  return text;
}

export function boolean(text: string): boolean {
  if (!/^(true|false)$/i.test(text)) throw new BadValue('must be true or false');
  return text.toLowerCase() === 'true';
}

export function wholeNumber(least: number, most = Infinity): (text: string) => number {
  const range = most === Infinity ? `, ${least} or more` : ` from ${least} to ${most}`;
  return (text) => {
    const value = Number(text);
    if (!/^\d+$/.test(text) || value < least || value > most) {
      throw new BadValue(`must be a whole number${range}`);
    }
    return value;
  };
}

/** An MCP client's settings file passes through no shell, so `~` arrives as it was typed. */
export const folder = (text: string): string => resolve(text.replace(/^~(?=$|[/\\])/, () => homedir()));

/** Stands for the separator inside one path. It is a noncharacter, which no file's name holds. */
const ESCAPED_DELIMITER = '\uFFFF';

export const paths = (text: string): string[] => [
  ...new Set(
    text
      .split(delimiter)
      .filter(Boolean)
      .map((path) => folder(path.replaceAll(ESCAPED_DELIMITER, delimiter))),
  ),
];

export const joinPaths = (list: string[]): string =>
  list.map((path) => path.replaceAll(delimiter, ESCAPED_DELIMITER)).join(delimiter);

export function documentPath(text: string): string {
  const segments = text.split('/');
  if (segments.length % 2 === 1 || segments.some((segment) => /^(\.{0,2}|__.*__)$/.test(segment))) {
    throw new BadValue('must be a document path with an even number of segments, like collection/document');
  }
  return text;
}

export function bucketName(text: string): string {
  const name = /^(?:gs:\/\/)?([a-z\d][\w.-]*)\/?$/.exec(text)?.[1];
  if (!name) throw new BadValue('must be the name of a Cloud Storage bucket, with no path');
  return name;
}

const isProtected = (url: URL): boolean =>
  url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));

export function baseUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !isProtected(url)) throw new BadValue('must be an https:// URL (http:// only on loopback)');
  if (url.username || url.password || /[?#]/.test(text)) {
    throw new BadValue('must have no query, fragment or password');
  }
  return url.href.replace(/\/+$/, '');
}

export function authorityUrl(text: string): string {
  if (URL.parse(text)?.protocol !== 'https:') {
    throw new BadValue('must be an https:// URL, like https://login.microsoftonline.com/TENANT_ID');
  }
  // The portal's "Endpoints" page shows the authority with these endings.
  return baseUrl(text).replace(/(\/oauth2)?\/v2\.0(\/authorize|\/token)?$/, '');
}

export function origin(text: string): string {
  const url = baseUrl(text);
  if (text.endsWith('/') || url !== new URL(url).origin) {
    throw new BadValue('must end with the host or port: no path and no trailing slash');
  }
  return url;
}

/** An app's own scheme, such as cursor://, is allowed. */
export function redirectUris(text: string): string[] {
  const entries = text.split(',').map((entry) => entry.trim());
  for (const [index, entry] of entries.entries()) {
    if (!entry) continue;
    const url = URL.parse(entry);
    const subject = `entry ${index + 1}`;
    if (!url || /[#\s]/.test(entry) || /^(javascript|data|file):$/.test(url.protocol)) {
      throw new BadValue(`${subject} must be a whole redirect URL with no fragment; commas separate entries`);
    }
    if (url.protocol === 'http:' && !isProtected(url)) {
      throw new BadValue(`${subject} must use https:// (http:// only on loopback)`);
    }
  }
  return entries.filter(Boolean);
}
