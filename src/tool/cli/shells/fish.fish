# Completion for sonde, which answers for itself through `sonde __complete`.

function __sonde_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l raw (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$raw")
    set -l sonde (string replace --regex '^~/' $HOME/ -- $words[1])
    set -l answer ($sonde __complete $words[2..-1] "$typed" 2>/dev/null)
    or return
    set -l head (string split ' ' -- $answer[1])

    if test $head[1] = program
        set --erase words[1..(math $head[2] + 1)]
        complete --do-complete=(string join ' ' -- (string escape -- $words) "$raw")
        return
    end

    set -l kept (string sub --length $head[2] -- "$typed")
    set -l stem (string sub --start (math $head[2] + 1) -- "$raw")
    set -l found $answer[2..-1]
    switch $head[1]
        case files
            set --append found (__fish_complete_path "$stem")
        case results
            set --append found (__fish_complete_path "$stem" | string match --entire --regex '(?:\.sonde|/)(?:\t|$)')
        case folders
            set --append found (__fish_complete_directories "$stem")
    end
    string join \n -- "$kept"$found
end

complete --command sonde --no-files --arguments '(__sonde_complete)'
