/** Starts the Office formats from before 2007, Outlook's messages, and the encrypted wrapper of today's formats. */
const COMPOUND_FILE = Buffer.from('d0cf11e0a1b11ae1', 'hex');

/** Compound files are told apart by the names of their streams. */
const holdsStream = (bytes: Buffer, name: string): boolean =>
  bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE) && bytes.includes(`${name}\0`, 0, 'utf16le');

export const isOutlookMessage = (bytes: Buffer): boolean => holdsStream(bytes, '__properties_version1.0');

interface Format {
  format: string;
  saveAs: string;
  stream?: string;
  start?: RegExp;
  extension?: RegExp;
}

/** Zipped, or as one XML file. */
const openDocument = (kind: string, letter: string, saveAs: string): Format => ({
  format: `OpenDocument ${kind} (.od${letter})`,
  saveAs,
  start: new RegExp(
    `(?:^PK[^]{28}mimetype|^<\\?xml[^]*office:mimetype=")application/vnd\\.oasis\\.opendocument\\.${kind}`,
  ),
  extension: new RegExp(`^o[dt]${letter}$`),
});

/** Most are known by their bytes, since such files often have another format's name. */
const OTHER_FORMATS: Format[] = [
  { format: 'old PowerPoint 97-2003 (.ppt)', saveAs: '.pptx', stream: 'PowerPoint Document' },
  { format: 'old Word 97-2003 (.doc)', saveAs: '.docx', stream: 'WordDocument' },
  { format: 'old Excel 97-2003 (.xls)', saveAs: '.xlsx', stream: 'Workbook' },
  { format: 'binary Excel (.xlsb)', saveAs: '.xlsx', extension: /^xlsb$/ },
  { format: 'Rich Text (.rtf)', saveAs: '.docx', start: /^(?:\xEF\xBB\xBF)?\s*\{\\rtf/ },
  { format: 'Word XML', saveAs: '.docx', start: /^[^]{0,99}<\?mso-application progid="Word/ },
  { format: 'Excel XML', saveAs: '.xlsx', start: /^[^]{0,99}<\?mso-application progid="Excel/ },
  openDocument('text', 't', '.docx'),
  openDocument('spreadsheet', 's', '.xlsx'),
  openDocument('presentation', 'p', '.pptx'),
];

/** Why a document that is protected, or in a format that has no reader, cannot be read, and what to do. */
export function refusalOf(bytes: Buffer, ownExtension = ''): string | undefined {
  if (holdsStream(bytes, 'EncryptedPackage')) {
    return 'This Office file is protected by a password or a sensitivity label. Save a copy without the protection to read it.';
  }
  const head = bytes.toString('latin1', 0, 8192);
  const other = OTHER_FORMATS.find(({ stream, start, extension }) =>
    stream ? holdsStream(bytes, stream) : start?.test(head) || extension?.test(ownExtension),
  );
  return other && `This file is in the ${other.format} format. Save it as ${other.saveAs} or PDF to read it.`;
}
