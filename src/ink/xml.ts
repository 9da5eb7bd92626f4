import { decodeXML } from 'entities/decode';
import { XMLParser } from 'fast-xml-parser';
import { limits, tooDeep } from '../core/limits.ts';

/** An element, without namespace prefixes. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

type ParsedNode = { ':@'?: Record<string, string>; '#text'?: string } & Record<string, ParsedNode[]>;

const parser = new XMLParser({
  preserveOrder: true,
  removeNSPrefix: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  ignorePiTags: true,
  processEntities: false,
  maxNestedTags: limits.nesting - 1,
  // Nearly all of the bytes are in traces, which the parser would otherwise copy a character at a time.
  stopNodes: ['*.trace'],
});

/** The top-level elements. Of damaged XML, `whole` is false and whatever ends before the last trace does is kept. */
export function parseXml(xml: string): { roots: XmlElement[]; whole: boolean } {
  const roots = tryParse(xml);
  if (roots) return { roots, whole: endsProperly(xml) };
  const lastEnd = Math.max(xml.lastIndexOf('/trace>'), xml.lastIndexOf(':trace>'));
  return { roots: tryParse(xml.slice(0, lastEnd + '/trace>'.length)) ?? [], whole: false };
}

export const childrenNamed = (parent: XmlElement | undefined, name: string): XmlElement[] =>
  parent?.children.filter((child) => child.name === name) ?? [];

export const childNamed = (parent: XmlElement | undefined, name: string): XmlElement | undefined =>
  parent?.children.find((child) => child.name === name);

/** The parser closes whatever is left open without a word, so the end is checked here. */
function endsProperly(xml: string): boolean {
  const lastTag = xml.lastIndexOf('ink>');
  const opening = xml.lastIndexOf('<', lastTag);
  const closesRoot = lastTag >= 0 && /^<\/([\w.-]+:)?$/.test(xml.slice(opening, lastTag));
  if (closesRoot && !/<[\w.:-]*ink[\s>]/.test(xml.slice(lastTag))) return true;
  return xml.trim() === '' || /^<([\w.-]+:)?ink\b[^>]*\/>\s*$/.test(xml.slice(xml.lastIndexOf('<')));
}

function tryParse(xml: string): XmlElement[] | undefined {
  try {
    return toElement('', {}, parser.parse(xml)).children;
  } catch (error) {
    if (error instanceof Error && error.message === 'Maximum nested tags exceeded') {
      throw tooDeep('The handwriting', 'Open the page in OneNote to see it.');
    }
    return undefined;
  }
}

function toElement(name: string, attributes: Record<string, string>, nodes: ParsedNode[]): XmlElement {
  const children: XmlElement[] = [];
  let text = '';
  for (const node of nodes) {
    const [key = '#text'] = Object.keys(node);
    if (key === '#text') text += node['#text'] ?? '';
    else children.push(toElement(key, node[':@'] ?? {}, node[key] ?? []));
  }
  return { name, attributes, children, text: plainText(text) };
}

/** A stop node's text comes raw. Only XML's own five entities and character references are ever expanded. */
function plainText(raw: string): string {
  const text = raw.includes('<') ? raw.replace(/<!--[^]*?(?:-->|$)|<!\[CDATA\[|\]\]>/g, '') : raw;
  return text.includes('&') ? decodeXML(text) : text;
}
