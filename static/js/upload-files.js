// From what was dropped or chosen to a list of { name, file }, where a name keeps its folders.

export function chosenFiles(input) {
  return Array.from(input.files, (file) => ({ name: file.webkitRelativePath || file.name, file }));
}

export async function droppedFiles(dataTransfer) {
  // The browser empties the list as soon as the drop handler awaits anything.
  const items = Array.from(dataTransfer.items)
    .filter((item) => item.kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, found);
    else found.push({ name: file.name, file });
  }
  return found;
}

async function walk(entry, found) {
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) {
      found.push({ name, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) });
      return;
    }
    // A reader hands over a folder's entries a hundred at a time.
    const reader = entry.createReader();
    const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let entries = await next(); entries.length; entries = await next()) {
      await Promise.all(entries.map((child) => walk(child, found)));
    }
  } catch {
    // Sent without its content, so that it is listed as left out.
    found.push({ name, file: null });
  }
}
