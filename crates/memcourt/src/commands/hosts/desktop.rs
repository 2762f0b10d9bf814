//! A launcher among the system's applications, which runs `memcourt open`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use memcourt_agent::install::Program;
use memcourt_server::ICON_SVG;
use memcourt_service::{Error, Home, Result, files};

pub struct Launcher {
    /// What a person sees.
    pub place: PathBuf,
    /// The first is the one that is started.
    files: Vec<(PathBuf, String)>,
}

impl Launcher {
    pub fn for_this_system(program: &Program) -> Result<Self> {
        let user =
            env::home_dir().ok_or_else(|| Error::failed("there is no home folder to put a launcher in"))?;
        let home = Home::from_env()?;
        // A launcher is not started from a shell, so it is told where the memories are.
        let [folder, models] =
            [home.folder(), home.models()].map(|path| std::path::absolute(path).unwrap_or_default());
        let [folder, models] = [folder.to_string_lossy(), models.to_string_lossy()];
        let variables = [("MEMCOURT_HOME", folder.as_ref()), ("MEMCOURT_MODELS", models.as_ref())];
        Ok(match env::consts::OS {
            "macos" => Self::application(&user, program.path(), variables),
            "windows" => Self::start_menu_entry(&user, program.path(), variables),
            _ => Self::desktop_entry(&user, program.path(), variables),
        })
    }

    fn desktop_entry(user: &Path, program: &str, variables: [(&str, &str); 2]) -> Self {
        let data = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let data = data.unwrap_or_else(|| user.join(".local/share"));
        // An argument is escaped once within its quotes, and once more as the entry's value.
        let quoted = |word: &str| {
            let within =
                word.chars().flat_map(|c| "\"`$\\".contains(c).then_some('\\').into_iter().chain([c]));
            format!(
                "\"{}\"",
                String::from_iter(within).replace('\\', r"\\").replace('\n', r"\n").replace('%', "%%")
            )
        };
        let set = variables.map(|(name, value)| quoted(&format!("{name}={value}"))).join(" ");
        let entry = format!(
            "[Desktop Entry]\nType=Application\nName=Memcourt\nComment=What was decided\nComment[ja]=決めたことの記録\n\
             Exec=env {set} {} open\nIcon=memcourt\nTerminal=false\nCategories=Office;\n",
            quoted(program)
        );
        let (place, icon) = (
            data.join("applications/memcourt.desktop"),
            data.join("icons/hicolor/scalable/apps/memcourt.svg"),
        );
        Self { files: vec![(place.clone(), entry), (icon, ICON_SVG.into())], place }
    }

    fn application(user: &Path, program: &str, variables: [(&str, &str); 2]) -> Self {
        let (place, quoted) = (user.join("Applications/Memcourt.app"), memcourt_service::commands::quoted);
        let set = variables.map(|(name, value)| format!("{name}={}", quoted(value))).join(" ");
        let properties = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
            <key>CFBundleName</key><string>Memcourt</string>\n\
            <key>CFBundleIdentifier</key><string>local.memcourt.launcher</string>\n\
            <key>CFBundleExecutable</key><string>memcourt</string>\n\
            <key>CFBundlePackageType</key><string>APPL</string>\n\
            <key>LSUIElement</key><true/>\n</dict></plist>\n";
        let script = format!("#!/bin/sh\nexec env {set} {} open\n", quoted(program));
        let files = vec![
            (place.join("Contents/MacOS/memcourt"), script),
            (place.join("Contents/Info.plist"), properties.into()),
        ];
        Self { place, files }
    }

    fn start_menu_entry(user: &Path, program: &str, variables: [(&str, &str); 2]) -> Self {
        let roaming = env::var_os("APPDATA").map_or_else(|| user.join("AppData/Roaming"), PathBuf::from);
        let place = roaming.join("Microsoft/Windows/Start Menu/Programs/Memcourt.cmd");
        let set = variables.map(|(name, value)| format!("@set \"{name}={value}\"\r\n")).concat();
        // Without `chcp`, a path that is not ASCII would be read in the system's old code page.
        let script = format!("@chcp 65001 >nul\r\n{set}@\"{}\" open\r\n", program.replace('/', "\\"))
            .replace('%', "%%");
        Self { files: vec![(place.clone(), script)], place }
    }

    /// Says whether anything changed.
    pub fn install(&self) -> Result<bool> {
        let mut changed = false;
        for (path, content) in self
            .files
            .iter()
            .filter(|(path, content)| fs::read(path).ok().as_deref() != Some(content.as_bytes()))
        {
            path.parent()
                .map(fs::create_dir_all)
                .transpose()
                .map_err(Error::io("create the folder of", path))?;
            files::replace(path, content.as_bytes())?;
            changed = true;
        }
        #[cfg(unix)]
        if let Some((started, _)) = self.files.first() {
            let executable = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            fs::set_permissions(started, executable).map_err(Error::io("write", started))?;
        }
        Ok(changed)
    }

    /// Says whether there was one.
    pub fn uninstall(&self) -> Result<bool> {
        let was_there = self.place.exists();
        for (path, _) in self.files.iter().filter(|(path, _)| path.exists()) {
            fs::remove_file(path).map_err(Error::io("remove", path))?;
            // An application is a folder, which goes once it is empty.
            path.ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(&self.place))
                .try_for_each(fs::remove_dir)
                .ok();
        }
        Ok(was_there)
    }
}
