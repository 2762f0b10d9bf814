use std::io::Write;

use memcourt_formats::meeting;

use crate::Folder;

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn said(folder: &Folder, name: &str) -> Vec<String> {
    let sentences = meeting::read(&folder.path(name), None).unwrap().sentences;
    sentences.iter().map(|one| format!("{} | {} | {}", one.date.unwrap(), one.heading, one.quote)).collect()
}

#[test]
fn a_word_document_keeps_its_headings_and_loses_what_was_deleted() {
    let xml = r#"<w:document xmlns:w="w"><w:body>
        <w:p><w:r><w:t>Date: 3 March 2026</w:t></w:r></w:p>
        <w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr><w:r><w:t>Preise</w:t></w:r></w:p>
        <w:p><w:r><w:t xml:space="preserve">Tee &amp; Kuchen kosten </w:t></w:r><w:del><w:r><w:delText>4</w:delText></w:r></w:del>
        <w:r><w:rPr><w:strike/></w:rPr><w:t>5</w:t></w:r><w:r><w:t>6 Euro.</w:t></w:r></w:p></w:body></w:document>"#;
    let folder =
        Folder::new(&[("a.docx", zipped(&[("word/document.xml", xml)])), ("b.docx", b"text".to_vec())]);
    assert_eq!(said(&folder, "a.docx"), ["2026-03-03 | Preise | Tee & Kuchen kosten 6 Euro."]);
    assert!(meeting::read(&folder.path("b.docx"), None).err().unwrap().contains("save it again"));
}

#[test]
fn a_slack_export_reads_alike_zipped_or_not() {
    let day = r#"[{"ts":"1772500000.1","user":"U1","text":"<@U2> Redis &amp; <https://example.test|the queue> it is"},
        {"ts":"1772500001.1","subtype":"channel_join","user":"U2","text":"<@U2> has joined"}]"#;
    let files = [
        ("users.json", r#"[{"id":"U1","name":"ana"},{"id":"U2","name":"ben"}]"#),
        ("dev/2026-03-02.json", day),
    ];
    let expected = ["2026-03-02 | 2026-03-02 | ana: ben Redis & the queue it is"];
    assert_eq!(said(&Folder::new(&files), "."), expected);
    assert_eq!(said(&Folder::new(&[("slack.zip", zipped(&files))]), "slack.zip"), expected);
}
