export const isSection = (name: string): boolean => /\.onex?$/i.test(name);
export const isTableOfContents = (name: string): boolean => /\.onetoc2$/i.test(name);
export const isCabinet = (name: string): boolean => /\.onepkg$/i.test(name);
export const isArchive = (name: string): boolean => isCabinet(name) || /\.zip$/i.test(name);

/** The recycle bin, and what macOS and other programs hide among files. A table of contents can have no name. */
export const isLeftOut = (name: string): boolean =>
  /^(?:OneNote_RecycleBin$|OneNote_DeletedPages\.one|\$RECYCLE\.BIN$|__MACOSX$|\.(?!onetoc2$))/i.test(name);

export const withoutExtension = (name: string): string => name.replace(/\.[^.]*$/, '');
