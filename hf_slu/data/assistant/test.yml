# Model-written and model-labelled. See README.md.
version: "3.1"
nlu:
- intent: get_weather
  examples: |
    - are we getting [rain](condition) in [Glasgow](city) on [Wednesday](date)?
    - I wonder if [Nairobi](city) will be [cloudy](condition) [tomorrow](date)
    - what should I expect outside at [3 pm](time)
    - coat or no coat in [Helsinki](city) [tonight](date)?
    - read me [Saturday](date)'s forecast
    - how's it looking over in [Kuala Lumpur](city)
    - chance of [hail](condition) [this weekend](date)
    - does [Seattle](city) get any [snow](condition) [next week](date)
    - current temperature, please
    - might it turn [stormy](condition) around [noon](time) in [Naples](city)
- intent: play_music
  examples: |
    - how about a bit of [Aretha Franklin](artist)
    - blast some [punk](genre) in the [garage](room)
    - I'd love to listen to [Yellow Submarine](song)
    - give us [Hallelujah](song) by [Leonard Cohen](artist)
    - anything from [Fleetwood Mac](artist) will do
    - fill the [bedroom](room) with [soul](genre) music
    - could we hear the song [Take Five](song) again
    - throw on [Daft Punk](artist)
    - time for some [blues](genre)
    - next, play [Respect](song) in the [dining room](room)
- intent: set_alarm
  examples: |
    - I have to be awake by [5:15 am](time) on [Tuesday](date)
    - buzz me at [ten past eight](time)
    - [tomorrow](date) I want the alarm at [6:50](time)
    - could I have an alarm around [2 pm](time)?
    - get me out of bed at [nine](time) [next Monday](date)
    - put a [7:05](time) alarm on
    - for [Sunday](date), wake me at [11 am](time)
    - the alarm should go at [midnight](time)
    - make sure I'm up at [half past five](time)
    - one more alarm, [tonight](date) at [10:40 pm](time)
- intent: set_lights
  examples: |
    - it's dark in the [attic](room), lights [on](state)
    - I'd like the [kitchen](room) lit in [yellow](color)
    - flip the [hallway](room) lamp [off](state)
    - could the lights go [pink](color)?
    - get the [guest room](room) lights [on](state)
    - [off](state) with the lights
    - let's try [light blue](color) for the [office](room) lamp
    - have the [bedroom](room) light go [off](state) at [11 pm](time)
    - everything [off](state) in the [basement](room), please
    - give the [nursery](room) a [green](color) glow
- intent: book_table
  examples: |
    - there will be [seven](party_size) of us for dinner on [Saturday](date)
    - see if a [Greek](cuisine) taverna can seat [4](party_size) at [9 pm](time)
    - any free tables in [Vienna](city) [tonight](date)?
    - sort out a [Korean](cuisine) meal for [two](party_size) [tomorrow](date)
    - dinner for [9](party_size) in [San Diego](city), [7:15](time)
    - could you line up a restaurant for [next Friday](date)
    - we'd like seats at a [seafood](cuisine) place around [noon](time)
    - arrange brunch for [five](party_size) guests on [Sunday](date)
    - I'm after a reservation somewhere [Lebanese](cuisine) in [Lyon](city)
    - save us a booth for [3](party_size)
- intent: add_to_list
  examples: |
    - the [grocery](list) list is missing [yogurt](item)
    - don't let me forget [stamps](item)
    - jot [peanut butter](item) down on my [shopping](list) list
    - we've run low on [flour](item) and [sugar](item)
    - [socks](item) should go on the [packing](list) list
    - my [camping](list) list needs [matches](item)
    - pop [orange juice](item) onto the list
    - could you also list [onions](item), [garlic](item) and [lemons](item)?
    - we have no [butter](item) left
    - one more for the [party](list) list: [paper cups](item)
